// Start-up, vectors and the other assembly of a course kernel.

    .arm
    .fpu vfp
    .section .text.boot, "ax"
    .global _start
_start:
#if __ARM_ARCH >= 7
    .arch_extension virt
    mrs     r0, cpsr
    and     r0, r0, #0x1F
    cmp     r0, #0x1A
    bne     1f
    mov     r0, #0x1D0
    orr     r0, r0, #3
    msr     spsr_cxsf, r0
    adr     r0, 1f
    msr     elr_hyp, r0
    eret
1:
#endif
#ifdef EXCEPTION_STACKS
    .irp    mode, 0xD1, 0xD2, 0xD7, 0xDB, 0xDF
    msr     cpsr_c, #\mode
    ldr     sp, =0x9000000 - (\mode & 15) * 0x1000
    .endr
    msr     cpsr_c, #0xD3
#endif
    mov     sp, #0x8000000
    ldr     r0, =__bss_start__
    ldr     r1, =__bss_end__
    mov     r2, #0
2:  cmp     r0, r1
    strlo   r2, [r0], #4
    blo     2b
    ldr     r3, =main
    blx     r3
    .ltorg                          // main never returns, so literals may follow

    .macro function name
    .section .text.\name, "ax"
    .global \name
    .type \name, %function
\name:
    .endm

function put32
    str     r1, [r0]
    bx      lr
function get32
    ldr     r0, [r0]
    bx      lr
function get_cpsr
    mrs     r0, cpsr
    bx      lr
function system_call
    push    {r4, lr}
    svc     #0
    pop     {r4, pc}

function run_as_user
    push    {r4-r12, lr}
    mov     r1, #0xD0
    msr     spsr_cxsf, r1
    movs    pc, r0

function fill_banks
    mrs     r0, cpsr
    .irp    mode, 0xD2, 0xD7, 0xDB, 0xD1
    msr     cpsr_c, #\mode
    mov     lr, #\mode
    msr     spsr_fsxc, lr
    .endr
    .irp    number, 8, 9, 10, 11, 12
    mov     r\number, #\number
    .endr
    msr     cpsr_c, r0
    bx      lr

function read_banks
    mrs     r1, cpsr
    .irp    mode, 0xD2, 0xD7, 0xDB, 0xD1
    msr     cpsr_c, #\mode
    mrs     r2, spsr
    mrs     r3, cpsr
    stmia   r0!, {r2, r3, lr}
    .endr
    stmia   r0, {r8-r12}
    msr     cpsr_c, r1
    bx      lr

    .macro table name, svc
function \name
    .balign 32
    .rept 8
    ldr     pc, [pc, #24]
    .endr
    .word   _start, undefined_entry, \svc, _start, abort_entry, _start, irq_entry
    .word   fiq_entry
    .endm
    table vectors, svc_entry
    table other_vectors, other_svc_entry

    .macro handler name, back
function \name\()_entry
    sub     lr, lr, #\back
    push    {r0-r3, r12, lr}
    mov     r0, lr
    mrs     r1, spsr
    bl      on_\name
    ldmfd   sp!, {r0-r3, r12, pc}^
    .endm
    handler undefined, 0
    handler abort, 4
    handler irq, 4
    handler fiq, 4

function other_svc_entry
    add     r0, r0, #100
    b       svc_entry
function svc_entry
    cmp     r0, #0
    popeq   {r4-r12, pc}            // from run_as_user
    push    {r4, lr}
    mrs     r1, spsr
    bl      on_svc
    pop     {r4, lr}
    movs    pc, lr
