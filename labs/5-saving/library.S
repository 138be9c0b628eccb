// Somebody else's code. Do not read it until the worksheet says so.

    .text
    .global cube
cube:
    push    {r4, lr}
    mov     r4, r0
    mov     r1, r0
    bl      multiply
    mov     r1, r4
    bl      multiply
    pop     {r4, pc}

// Returns r0 * r1, by adding. r1 must be at least 1.
multiply:
    mov     r12, r0
    mov     r5, #0
again:
    add     r5, r5, r12
    subs    r1, r1, #1
    bne     again
    mov     r0, r5
    bx      lr
