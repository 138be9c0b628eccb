// Write this C function in assembly. `blr x3` calls the function whose address is in
// x3, which may change x0-x18. x19-x28 are callee-saved.
//
//     int combine(int a, int b, int c, int (*f)(int, int))
//     {
//         return f(f(a, b), c);
//     }

    .text
    .global combine
    .type   combine, %function
combine:
    stp     x29, x30, [sp, #-32]!
    mov     x29, sp
    stp     x2, x3, [sp, #16]
    blr     x3
    ldp     x1, x3, [sp, #16]
    blr     x3
    ldp     x29, x30, [sp], #32
    ret
