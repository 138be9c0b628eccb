    .text
    .global add_wide
    .type   add_wide, %function
add_wide:
    adds    r0, r0, r1
    adc     r1, r2, #0
    adds    r0, r0, r3
    adc     r1, r1, #0
    bx      lr
