    .text
    .global add_results
    .type   add_results, %function
add_results:
    push    {r3, r4, r5, lr}
    movs    r4, r0
    mov     r5, #0
    mov     r6, r1
    beq     2f
1:
    mov     r0, r4
    blx     r6
    add     r5, r5, r0
    subs    r4, r4, #1
    bne     1b
2:
    mov     r0, r5
    pop     {r3, r4, r5, pc}
