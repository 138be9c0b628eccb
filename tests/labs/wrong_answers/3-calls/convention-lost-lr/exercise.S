    .text
    .global call_twice
    .type   call_twice, %function
call_twice:
    push    {r1, r2}
    blx     r1
    pop     {r1, r2}
    blx     r1
    bx      lr
