    .text
    .global combine
    .type   combine, %function
combine:
    stp     x29, x30, [sp, #-16]!
    mov     x19, x2
    mov     x20, x3
    blr     x20
    mov     x1, x19
    blr     x20
    ldp     x29, x30, [sp], #16
    ret
