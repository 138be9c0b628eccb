    .text
    .global make_output
    .type   make_output, %function
make_output:
    ldr     r3, [r0]
    mov     r2, #1
    orr     r3, r3, r2, lsl r1
    str     r3, [r0]
    bx      lr
