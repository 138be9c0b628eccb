// Adds up the cubes of 1, 2 and 3. The answer should be 36, but is not.

    .text
    .global main
main:
    push    {r4, r5, r6, lr}
    mov     r4, #3              // the number to cube
    mov     r5, #0              // the total
next:
    mov     r0, r4
    bl      cube
    add     r5, r5, r0
    subs    r4, r4, #1
    bne     next
    mov     r0, r5
done:
    pop     {r4, r5, r6, pc}
