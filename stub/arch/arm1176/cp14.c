#include "arch/arm1176/cp14.h"

#include "arch/arm1176/context.h"
#include "arch/arm1176/cp15.h"

#define READ(index, crm, op2)                                                   \
    case index:                                                                 \
        __asm__ volatile("mrc p14, 0, %0, c0, c" #crm ", " #op2 : "=r"(value)); \
        return value;
#define WRITE(index, crm, op2)                                                 \
    case index:                                                                \
        __asm__ volatile("mcr p14, 0, %0, c0, c" #crm ", " #op2 ::"r"(value)); \
        break;

// Each register needs an instruction of its own (13.5).
uint32_t debug_read(enum debug_register index)
{
    uint32_t value;

    switch ((unsigned)index) {
        DEBUG_ENCODINGS(READ)
        READ(DEBUG_DIDR, 0, 0)
    case DEBUG_DFSR:
        return read_dfsr();
    case DEBUG_IFSR:
        return read_ifsr();
    case DEBUG_FAR:
        return read_far();
    case DEBUG_SDER:
        return read_sder();
    case DEBUG_CONTEXTIDR:
        return read_contextidr();
    default:
        return context.fcse_pid;
    }
}

void debug_write(enum debug_register index, uint32_t value)
{
    switch ((unsigned)index) {
        DEBUG_ENCODINGS(WRITE)
    case DEBUG_DFSR:
        write_dfsr(value);
        break;
    case DEBUG_IFSR:
        write_ifsr(value);
        break;
    default:
        write_far(value);
    }
    // Beyond the model: QEMU has no debug unit, whose writes take effect here
    // (13.3.10).
    isb();
}
