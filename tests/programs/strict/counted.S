// With the caches off, makes 1,000 iterations of six instructions: two of them access
// RAM, and one a peripheral.
#ifdef __aarch64__
#define POINTER(n) x##n
#define VALUE(n) w##n
#else
#define POINTER(n) r##n
#define VALUE(n) r##n
#endif

    .section .text.boot, "ax"
    .global _start
_start:
    ldr     POINTER(0), =PERIPHERALS + 0x3004
    ldr     POINTER(1), =count
    mov     VALUE(4), #1000
    .balign 8
1:  ldr     VALUE(2), [POINTER(0)]
    ldr     VALUE(3), [POINTER(1)]
    add     VALUE(3), VALUE(3), #1
    str     VALUE(3), [POINTER(1)]
    subs    VALUE(4), VALUE(4), #1
    bne     1b
#if __ARM_ARCH >= 7
2:  wfi
#else
2:  mcr     p15, 0, r4, c7, c0, 4       // WFI
#endif
    b       2b

    .data
    .global count
count:
    .word   0
