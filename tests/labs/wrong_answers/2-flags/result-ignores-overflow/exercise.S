    .text
    .global clamp
    .type   clamp, %function
clamp:
    cmp     r0, r1
    movmi   r0, r1
    cmp     r2, r0
    movmi   r0, r2
    bx      lr
