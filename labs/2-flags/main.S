// A delay loop, and then three comparisons to work out on paper.

    .text
    .global main
main:
    mov     r0, #0              // iterations so far
    mov     r1, #3              // iterations in total
loop:
    add     r0, r0, #1
    cmp     r0, r1
    bne     loop

puzzles:
    mov     r2, #-1
    cmp     r2, #1
    movlt   r3, #11             // lt: less, as signed numbers
    movcc   r3, #22             // cc, also written lo: lower, as unsigned numbers

    mov     r2, #0x80000000     // the most negative number
    cmp     r2, #1
    movlt   r3, #33
    movmi   r3, #44             // mi: the result was negative

    bx      lr
