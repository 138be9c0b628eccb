// For the exercise. It returns w0 - w1, and changes some caller-saved registers.

    .text
    .global subtract
    .type   subtract, %function
subtract:
    sub     w0, w0, w1
    .irp    number, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17
    mov     x\number, #0
    .endr
    ret
