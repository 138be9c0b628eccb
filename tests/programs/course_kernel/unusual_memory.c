// Uses memory below 0x8000 and high up, and the VFP; and adds up its own code.

#include "kernel.h"

extern const uint32_t _start[], __exidx_start[];

void unusual_memory(void)
{
    uint32_t sum = 0, product;

    for (const uint32_t *word = _start; word < __exidx_start; word++)
        sum = sum * 31 + *word;
    record_result(sum);

    put32(0x100, 1);
    put32(0x7FFC, 2);
    put32(0x9000000, 3);
    MCR("c1, c0, 2", 0xF << 20);
    __asm__ volatile(".fpu vfp\n mcr p15, 0, %0, c7, c5, 4\n vmsr fpexc, %0\n"
                     "vmov s2, %1" ::"r"(1 << 30),
                     "r"(0x40400000));
    checkpoint();
    __asm__ volatile("vmul.f32 s0, s2, s2\n vmov %0, s0" : "=r"(product));
    record_result(product);
    record_result(get32(0x100) + get32(0x7FFC) + get32(0x9000000));
}
