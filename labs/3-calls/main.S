// Three functions that call, and one of them is careless.

    .text
    .global main
main:
    push    {r4, lr}
    mov     r0, #5
    bl      plus_double
    mov     r0, #5
    bl      quadruple
    pop     {r4, pc}

// Returns 2 * r0. It calls nothing, so LR can stay where it is.
double:
    add     r0, r0, r0
    bx      lr

// Returns r0 + double(r0).
plus_double:
    push    {r4, lr}
    sub     sp, sp, #8          // room for a local variable
    str     r0, [sp]
    bl      double
    ldr     r1, [sp]
    add     r0, r0, r1
    add     sp, sp, #8
    pop     {r4, pc}

// Should return 4 * r0.
quadruple:
    bl      double
    bl      double
    bx      lr
