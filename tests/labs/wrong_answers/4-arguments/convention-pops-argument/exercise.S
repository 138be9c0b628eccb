    .text
    .global add_wide
    .type   add_wide, %function
add_wide:
    adds    r0, r2, r0
    adc     r1, r3, #0
    pop     {r2}
    adds    r0, r0, r2
    adc     r1, r1, #0
    bx      lr
