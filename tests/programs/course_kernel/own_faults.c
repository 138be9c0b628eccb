// Faults on purpose into its own handlers; or reboots.

#include "kernel.h"

#define CHECK_ALIGNMENT 2

void own_faults(void)
{
    uint32_t control = MRC("c1, c0, 0");

    MCR("c12, c0, 0", vectors);
    __asm__ volatile("udf #1" ::: "memory");
    MCR("c1, c0, 0", control | CHECK_ALIGNMENT);
    get32(0x4001);
    MCR("c1, c0, 0", control);
    checkpoint();
    record_result(control & CHECK_ALIGNMENT);
}

void reboot(void)
{
    put32(PERIPHERALS + 0x100024, 0x5A00000A);
    put32(PERIPHERALS + 0x10001C, 0x5A000020);
}
