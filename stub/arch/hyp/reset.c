#include "arch/hyp/reset.h"

#include "arch/hyp/sysreg.h"

#define PMCR_CLEAR_COUNTERS (BIT(1) | BIT(2))
#define PMSELR_CYCLE_COUNTER 31

static void clear_event_type(unsigned counter)
{
    write_pmselr(counter);
    isb();
    write_pmxevtyper(0);
}

static void reset_performance_counters(void)
{
    write_pmcntenclr(~0U);
    write_pmintenclr(~0U);
    write_pmcr(PMCR_CLEAR_COUNTERS);
    write_pmovsclr(~0U);
    write_pmuserenr(0);
    clear_event_type(PMSELR_CYCLE_COUNTER);
    for (unsigned counter = get_bits(read_pmcr(), 15, 11); counter--;)
        clear_event_type(counter); // which ends with PMSELR at 0
}

void reset_common_registers(void)
{
    write_cntp_ctl(0);
    write_cntv_ctl(0);
    write_cntp_cval(0);
    write_cntv_cval(0);
    write_cntkctl(0);
    reset_performance_counters();
    write_par(0);
    write_amair(0);
    write_afsr0(0);
    write_afsr1(0);
    clrex();
}
