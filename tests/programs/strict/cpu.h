// What the strict model's programs need of the CPU, on every board.
#pragma once

#include <stdint.h>

#define REGISTER(offset) (*(volatile uint32_t *)(uintptr_t)(PERIPHERALS + (offset)))

// Writes a system register, which is named for AArch32 and for AArch64.
#ifdef __aarch64__
#define WRITE(a32_name, a64_name, value) \
    __asm__ volatile("msr " a64_name ", %0" ::"r"((uint64_t)(value)) : "memory")
#else
#define WRITE(a32_name, a64_name, value) \
    __asm__ volatile("mcr p15, 0, %0, " a32_name ::"r"(value) : "memory")
#endif

#if __ARM_ARCH >= 7
#define DSB() __asm__ volatile("dsb sy" ::: "memory")
#define ISB() __asm__ volatile("isb" ::: "memory")
#define YIELD() __asm__ volatile("yield") // or QEMU runs one core for a long time
#else
#define DSB() WRITE("c7, c10, 4", "", 0)
#define ISB() WRITE("c7, c5, 4", "", 0)
#define YIELD()
#endif
