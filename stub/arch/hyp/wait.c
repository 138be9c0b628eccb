#include "arch/hyp/wait.h"

#include "arch/hyp/sysreg.h"

// In AArch64, an interrupt that is routed to EL1 does not end a WFI at EL2. Both lines
// are masked in the stub, so routing them here takes no exception.
void wait_for_interrupt(void)
{
    word_t hcr = read_hcr();

    write_hcr(hcr | HCR_ROUTE_FIQ | HCR_ROUTE_IRQ); // WFI precaution
    isb();
    dsb();
    wfi();
    write_hcr(hcr);
}
