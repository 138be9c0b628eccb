// call_twice returns f(f(x)). r0 is x, and r1 is the address of the function f, which
// takes and returns a number in r0. `blx r1` calls it, and it may change r1-r3.

    .text
    .global call_twice
    .type   call_twice, %function
call_twice:
    push    {r1, lr}
    blx     r1
    ldr     r1, [sp]
    blx     r1
    pop     {r1, pc}
