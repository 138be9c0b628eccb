    .text
    .global make_output
    .type   make_output, %function
make_output:
    lod     r3, [r0]
    bx      lr
