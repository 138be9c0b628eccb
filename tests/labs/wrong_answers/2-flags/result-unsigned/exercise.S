    .text
    .global clamp
    .type   clamp, %function
clamp:
    cmp     r0, r1
    movlo   r0, r1
    cmp     r0, r2
    movhi   r0, r2
    bx      lr
