    .text
    .global system_call
    .type   system_call, %function
system_call:
    mov     r7, r0
    mov     r0, r1
    mov     r1, r2
    swi     0
    bx      lr
