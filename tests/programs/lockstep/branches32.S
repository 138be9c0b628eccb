// Every way of writing PC in AArch32. A wrong branch reaches `unreachable`.
    .syntax unified
    .macro unreachable
    udf     #0
    .endm

// Runs up to two instructions, with r0 the address at which they must arrive.
    .macro via first, second
    adr     r0, 9f
    \first
    \second
    unreachable
9:
    .endm

    .text
    .arm
    .global main
    .type main, %function
main:
    push    {r4-r11, lr}
    ldr     r0, =vectors
    mcr     p15, 0, r0, c12, c0, 0  // VBAR
    bl      conditions
    bl      arithmetic
    bl      loads
    bl      exclusives
    bl      modes
    bl      exceptions
    blx     thumb
#if __ARM_ARCH >= 7
    blx     thumb2
#endif
    pop     {r4-r11, pc}

conditions:                         // each of them, under each setting of the flags
    mov     r0, #0
1:  msr     cpsr_f, r0
    .irp c, eq, ne, cs, cc, mi, pl, vs, vc, hi, ls, ge, lt, gt, le
    b\c     2f
    add     r1, #1
2:
    .endr
    adds    r0, #0x10000000
    bxeq    lr
    b       1b

arithmetic:
    mov     r1, #0
    mvn     r2, #0
    via     "mov pc, r0"
    via     "and pc, r0, r2, asr #32"
    via     "eor pc, r0, r2, lsr #32"
    via     "orr pc, r1, r0"
    via     "bic pc, r0, #0xFF000000"
    via     "rsb pc, r1, r0"
    via     "mvn r3, r0", "mvn pc, r3"
    via     "lsr r3, r0, #2", "lsl pc, r3, #2"
    via     "ror r3, r0, #7", "ror pc, r3, #25"
    via     "lsls r3, r0, #1", "rrx pc, r3"
    via     "cmp r1, #0", "adc pc, r0, r2"
    via     "cmp r1, #1", "sbc pc, r0, r2"
    via     "cmp r1, #0", "rsc pc, r1, r0"
    via     "sub pc, pc, r1"
    via     "cmp r1, #0", "addeq pc, pc, r1, lsl #2"
    via     "movne pc, r1", "bx r0"
    via     "bxj r0"
    mov     r4, lr
    via     "blxne r1", "blx r0"
    via     "blne .", "bleq 9f"
    adr     r2, 1f
2:  ldr     pc, [r2], #4            // to itself twice, and then away
1:  .word   2b, 2b, 3f
3:  mov     pc, r4

loads:
    ldr     r1, =scratch + 16
    mov     r2, #1
    via     "str r0, [r1]", "ldr pc, [r1]"
    via     "str r0, [r1, #-8]", "ldr pc, [r1, -r2, lsl #3]"
    via     "str r0, [r1, #4]", "ldr pc, [r1, #4]!"
    via     "str r0, [r1]", "ldr pc, [r1], #-4"
    via     "str r0, [r1, #4]", "ldmia r1, {r3, pc}"
    via     "str r0, [r1, #8]", "ldmib r1, {r3, pc}"
    via     "str r0, [r1]", "ldmda r1, {r3, pc}"
    via     "str r0, [r1, #-4]", "ldmdb r1!, {r3, pc}"
    via     "push {r0}", "pop {pc}"
    via     "ldr pc, =9f"
    cmp     r2, #1
    ldmne   r2, {r0, pc}            // skipped, so its bad address does not matter
    ldrls   pc, [pc, r2, lsl #2]    // a switch
    unreachable
    .word   0, 1f
1:  push    {lr}
    ldr     pc, =thumb_return
    .ltorg

exclusives:
    ldr     r1, =scratch
    .irp size, , b, h
1:  ldrex\size r2, [r1]
    add     r2, #1
    strex\size r3, r2, [r1]
    cmp     r3, #0
    bne     1b
    .endr
    ldrexd  r2, r3, [r1]
    add     r3, r2, #1
    strexd  r0, r2, r3, [r1]
    ldrd    r4, r5, [r1]
    strex   r0, r1, [r1]            // fails: the last store used up the reservation
    ldrex   r2, [r1]
    clrex
    strex   r0, r1, [r1]            // fails too
    ldr     r2, [r1]
    bx      lr

modes:
    mrs     r4, cpsr
    .irp mode, 0x11, 0x12, 0x17, 0x1B, 0x1F
    msr     cpsr_c, #\mode          // interrupts unmasked
    mrs     r0, cpsr
    add     r8, #1
    cpsid   if, #0x13
    mrs     r1, cpsr
    .endr
    cpsie   a
    mrs     r0, cpsr
    msr     cpsr_fsxc, r4
    ldr     r1, =scratch
    stm     r1, {r8, sp, lr}^       // User mode's
    ldm     r1, {r0, r2, r3}
    ldm     r1, {sp, lr}^
    setend  be
    ldr     r0, [r1]
    setend  le
    bx      lr

// The handler returns in the way that r7 picks, to the mode in r6.
exceptions:
    push    {lr}
    mov     r7, #0
1:  mov     r6, #0x10
    cmp     r7, #2
    svcne   #0
    svceq   #1
    mrs     r0, cpsr                // in User mode
    cpsid   i                       // which may not do this
    blx     thumb_call
    add     r7, #1
    cmp     r7, #4
    bne     1b
    pop     {pc}

    .balign 32
vectors:
    unreachable
    unreachable
    mrs     r0, spsr
    bic     r0, #0x1F
    orr     r0, r6
    msr     spsr_fsxc, r0
    add     pc, pc, r7, lsl #3
    unreachable
    movs    pc, lr
    unreachable
    add     lr, #4
    subs    pc, lr, #4
    push    {r0, lr}
    ldm     sp!, {r0, pc}^
    srsdb   sp!, #0x13
    rfeia   sp!
    .ltorg

    .thumb
    .thumb_func
thumb_call:
    movs    r6, #0x13
    mov     r5, lr
    svc     #2
    bx      r5

    .thumb_func
thumb_return:
    pop     {pc}

    .thumb_func
thumb:
    push    {r4, lr}
    movs    r4, #2
1:  subs    r4, #1
    bne     1b
    b       2f
    unreachable
2:  bl      thumb_leaf
    blx     arm_leaf
    nop                             // BLX from the other half of a word
    blx     arm_leaf
    ldr     r0, =arm_leaf
    blx     r0
    ldr     r0, =3f
    mov     pc, r0                  // stays in Thumb although bit 0 is clear
    unreachable
3:  movs    r0, #2
    add     pc, r0
    unreachable
    unreachable
    cpsie   i
    cpsid   i
    .balign 4
    bx      pc
    unreachable
    .arm
    adr     r0, 4f + 1
#if __ARM_ARCH >= 7
    mov     pc, r0                  // ARMv7 changes state here too
#else
    bx      r0
#endif
    .thumb
4:  pop     {r4, pc}

    .thumb_func
thumb_leaf:
    mov     pc, lr
    .ltorg

#if __ARM_ARCH >= 7
    .thumb_func
thumb2:
    push.w  {r4, r8, lr}
    movs    r4, #0
1:  cmp     r4, #1
    itete   eq                      // narrow and wide, run and skipped
    addeq   r0, #1
    addne.w r0, r0, #0x100
    ldreq.w r1, [sp]
    blne    thumb_leaf
    cmp     r4, #1
    itt     hi
    cmphi   r4, r4                  // changes the flags within the block
    movhi   r2, r4
    movs    r6, #0x13
    movs    r7, #0
    cmp     r4, #0
    ite     eq
    svceq   #3                      // returns into the block
    movne   r2, #7
    cbz     r4, 2f
    cbnz    r4, 2f
    unreachable
2:  tbb     [pc, r4]
3:  .byte   (4f - 3b) / 2, (5f - 3b) / 2, (6f - 3b) / 2, 0
4:  nop
5:  tbh     [pc, r4, lsl #1]
7:  .short  (6f - 7b) / 2, (8f - 7b) / 2
6:  nop
8:  adds    r4, #1
    cmp     r4, #3
    bne.w   1b

    ldr     r1, =scratch
    ldrex   r2, [r1, #4]
    strex   r3, r1, [r1, #4]
    mrs     r0, cpsr
    cps     #0x1F
    msr     cpsr_c, r0
    mrs     r1, cpsr
    orr     r0, #0x20               // MRS hides the T bit
    msr     spsr_fsxc, r0
    adr     lr, 9f + 4
    subs    pc, lr, #4
    unreachable
9:  adr     lr, 1f
    srsdb   sp!, #0x13
    rfeia   sp!
    unreachable
1:  ldr.w   pc, =2f + 1
    unreachable
2:  cmp     r4, #3
    it      eq
    popeq.w {r4, r8, pc}
    .ltorg
#endif

    .arm
    .balign 4
    .type arm_leaf, %function
arm_leaf:
    bx      lr

    .bss
    .balign 8
scratch:
    .space  32
