    .text
    .global call_twice
    .type   call_twice, %function
call_twice:
    push    {r3, lr}
    mov     r4, r1
    blx     r4
    blx     r4
    pop     {r3, pc}
