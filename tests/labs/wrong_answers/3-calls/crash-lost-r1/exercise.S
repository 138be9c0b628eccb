    .text
    .global call_twice
    .type   call_twice, %function
call_twice:
    push    {r4, lr}
    blx     r1
    blx     r1
    pop     {r4, pc}
