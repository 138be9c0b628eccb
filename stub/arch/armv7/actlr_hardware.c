#include "arch/armv7/actlr_hardware.h"

#include "arch/hyp/sysreg.h"

#define NSACR_SMP_WRITABLE BIT(18)

uint32_t actlr_read_hardware(void)
{
    return read_actlr();
}

void actlr_write_hardware(uint32_t value)
{
    write_actlr(value);
    isb();
}

bool actlr_is_smp_writable(void)
{
    return read_nsacr() & NSACR_SMP_WRITABLE;
}
