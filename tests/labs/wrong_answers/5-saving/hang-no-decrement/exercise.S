    .text
    .global add_results
    .type   add_results, %function
add_results:
    push    {r4, r5, r6, lr}
    mov     r4, r0
    mov     r5, #0
    mov     r6, r1
.Lnext:
    cmp     r4, #0
    beq     .Ldone
    mov     r0, r4
    blx     r6
    add     r5, r5, r0
    b       .Lnext
.Ldone:
    mov     r0, r5
    pop     {r4, r5, r6, pc}
