// add_results returns f(1) + f(2) + ... + f(n), or 0 if n is 0. r0 is n, and r1 is the
// address of the function f. It follows the calling convention, and so must you.

    .text
    .global add_results
    .type   add_results, %function
add_results:
    push    {r4, r5, r6, lr}
    mov     r4, r0              // the next argument
    mov     r5, #0              // the total
    mov     r6, r1
.Lnext:
    cmp     r4, #0
    beq     .Ldone
    mov     r0, r4
    blx     r6
    add     r5, r5, r0
    sub     r4, r4, #1
    b       .Lnext
.Ldone:
    mov     r0, r5
    pop     {r4, r5, r6, pc}
