// clamp returns r0, but no less than r1 and no more than r2. All three are signed, and
// the result goes in r0.

    .text
    .global clamp
    .type   clamp, %function
clamp:
    cmp     r0, r1
    movlt   r0, r1
    cmp     r0, r2
    movgt   r0, r2
    bx      lr
