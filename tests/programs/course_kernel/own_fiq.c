// Takes the one FIQ for a timer, and keeps it after the timer stops firing.

#include "kernel.h"

void own_fiq(void)
{
    MCR("c12, c0, 0", vectors);
    put32(FIQ_CONTROL, 0x81);
    __asm__ volatile("cpsie f");
    wait_for_ticks(2);
    checkpoint();
    wait_for_ticks(2);
    record_result(get32(FIQ_CONTROL));
}
