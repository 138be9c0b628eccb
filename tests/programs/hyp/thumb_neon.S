// An IT block, then NEON.

    .syntax unified
    .fpu neon-vfpv4
    .section .text.boot, "ax"
    .global _start
_start:
    mov     r0, #0xF << 20
    mcr     p15, 0, r0, c1, c0, 2       // CPACR
    mov     r0, #1 << 30
    vmsr    fpexc, r0
    blx     in_thumb

    .thumb
    .thumb_func
in_thumb:
    movs    r0, #0
block:
    itete   eq
    addeq   r0, #1
skipped:
    addne   r0, #2
    addeq.w r0, #4
    addne   r0, #8
vector:
    vadd.i32 q15, q9, q9
    vmov    r1, d31[1]
    b       .
