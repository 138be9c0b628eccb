// Data straight after calls, each word of it one that would get a trap if it were code.
// It leaves a sum of the data, and of what the code beyond it sees of VBAR, which is
// right only if that code has been found and its sensitive instructions trapped.

#define DECOY .word 0xE10F0000, 0xE12FFF13 // mrs r0, cpsr; bx r3

    .syntax unified
    .arm
    .section .text.boot, "ax"
    .global _start
_start:
    mov     sp, #0x8000
    mov     r4, #0
    bl      skip_two_words
decoy_for_lr:
    DECOY
    bl      after_inline_words
    ldr     r3, =just_return
    mov     lr, pc
    bx      r3
    bl      after_old_call
    mov     r0, #0
    blx     thumb_switch
    mov     r0, #1
    blx     thumb_switch
    ldr     r0, =vectors
    mcr     p15, 0, r0, c12, c0, 0
    svc     #0
decoy_for_svc:
    DECOY
    bl      after_svc
    bl      first_of_three
decoy_for_call:
    DECOY
    .ltorg

skip_two_words:
    add     lr, lr, #8
just_return:
    bx      lr

    .irp    name, after_inline_words, after_old_call, after_svc, first_case, second_case
    .type   \name, %function
\name:
    mrc     p15, 0, r0, c12, c0, 0
    add     r4, r0, r4, ror #1
    bx      lr
    .endr

first_of_three:
    bl      second_of_three
decoy_for_nested_call:
    DECOY
second_of_three:
    ldr     r3, =finish
    bl      just_return
    bl      call_r3
    b       .
call_r3:
    blx     r3
decoy_for_pointer:
    DECOY

finish:
    .irp    decoy, lr, svc, call, nested_call, pointer, switch
    ldr     r0, =decoy_for_\decoy
    ldm     r0, {r0, r1}
    add     r4, r0, r4, ror #1
    add     r4, r1, r4, ror #1
    .endr
    ldr     r0, =sum
    str     r4, [r0]
    b       .
    .ltorg

    .balign 32
vectors:
    .rept   2
    b       .
    .endr
    add     lr, lr, #8
    movs    pc, lr

    .thumb
    .balign 4
    .thumb_func
thumb_switch:
    push    {lr}
    bl      __gnu_thumb1_case_uqi
1:  .byte   (2f - 1b) / 2, (3f - 1b) / 2
decoy_for_switch:
    .hword  0xB672, 0xB672, 0xB672, 0x4718 // cpsid i; bx r3
2:  blx     first_case
    pop     {pc}
3:  blx     second_case
    pop     {pc}

    .data
sum:
    .word   0
