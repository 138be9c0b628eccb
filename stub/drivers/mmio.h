// Peripheral registers, by their offset from the chip's peripheral base.
//
// Reads from two different peripherals can return out of order (BCM2835 ARM
// Peripherals, 1.3). A barrier before each write and after each read prevents that.
#pragma once

#include "base/base.h"

static inline __attribute__((always_inline)) void mmio_barrier(void)
{
#if __ARM_ARCH >= 7
    __asm__ volatile("dsb sy" ::: "memory");
#else
    __asm__ volatile("mcr p15, 0, %0, c7, c10, 4" ::"r"(0) : "memory");
#endif
}

static inline __attribute__((always_inline)) uint32_t mmio_read(word_t offset)
{
    uint32_t value = *(volatile uint32_t *)(PERIPHERAL_BASE + offset);

    mmio_barrier();
    return value;
}

static inline __attribute__((always_inline)) void mmio_write(word_t offset,
                                                             uint32_t value)
{
    mmio_barrier();
    *(volatile uint32_t *)(PERIPHERAL_BASE + offset) = value;
}
