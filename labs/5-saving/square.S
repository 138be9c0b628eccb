// For the exercise. It returns r0 * r0, and changes every caller-saved register.

    .text
    .global square
    .type   square, %function
square:
    mov     r1, r0
    mul     r0, r1, r1
    mov     r2, #0
    mov     r3, #0
    movs    r12, #0
    bx      lr
