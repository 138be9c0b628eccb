// A generic timer's handler that fits its period only if calls do not trap.
#include "generic_timer.h"
#include "interrupt_sources.h"
#include "machine.h"

#define PERIOD_COUNTS 2000
#define CALL_COUNT 200
#define TICK_COUNT 3
#define CONTROL_ENABLE 1
#define CONTROL_EXPIRED 4

volatile unsigned tick_count, overrun_count, backward_count;

__attribute__((noipa)) static void do_nothing(void)
{
}

void on_irq(void)
{
    uint32_t id = irq_acknowledge();
    uint64_t start_count = READ_VIRTUAL_COUNT();

    WRITE("cntv_tval_el0", "c3, 0", PERIOD_COUNTS);
    for (unsigned i = 0; i < CALL_COUNT; i++)
        do_nothing();
    overrun_count += !!(READ("cntv_ctl_el0", "c3, 1") & CONTROL_EXPIRED);
    backward_count += READ_VIRTUAL_COUNT() < start_count;
    if (++tick_count == TICK_COUNT)
        WRITE("cntv_ctl_el0", "c3, 1", 0);
    irq_complete(id);
}

void on_fiq(void)
{
}

void on_fault(void)
{
}

int main(void)
{
    install_vectors();
#ifdef CHIP_BCM2711
    timer_enable_irq();
#else
    LOCAL(0x40) = 8; // the virtual timer's IRQ, on core 0
#endif
    WRITE("cntv_tval_el0", "c3, 0", PERIOD_COUNTS);
    WRITE("cntv_ctl_el0", "c3, 1", CONTROL_ENABLE);
    unmask_irq();
    while (tick_count < TICK_COUNT)
        continue;
    done();
}
