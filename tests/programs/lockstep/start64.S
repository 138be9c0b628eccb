// As start32.S, for AArch64.
    .section .text.boot, "ax"
    .global _start
_start:
    mrs     x0, CurrentEL           // with no stub, a Pi 3 starts in EL2
    cmp     x0, #(2 << 2)
    b.ne    1f
    mov     x0, #(1 << 31)          // EL1 is 64-bit
    msr     hcr_el2, x0
    mov     x0, #0x3C5              // EL1 on its own SP, all masked
    msr     spsr_el2, x0
    adr     x0, 1f
    msr     elr_el2, x0
    eret
1:  mov     x0, #(3 << 20)          // libgcc uses the SIMD registers
    msr     cpacr_el1, x0
    isb

    ldr     x0, =__bss_start__
    ldr     x1, =__bss_end__
2:  str     xzr, [x0], #8
    cmp     x0, x1
    b.lo    2b

    ldr     x0, =stack_top
    msr     sp_el0, x0
    sub     sp, x0, #0x400
    .irp n, 1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30
    mov     x\n, #\n
    .endr

    .global lockstep_begin, lockstep_end
lockstep_begin:
    bl      main
lockstep_end:
    b       .

    .bss
    .balign 16
    .space  0x4000
stack_top:
