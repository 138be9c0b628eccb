// Gives every register the same value whether or not the stub started the program,
// and calls main between the two labels that test_lockstep.py looks for.
    .syntax unified
    .section .text.boot, "ax"
    .global _start
_start:
#if __ARM_ARCH >= 7
    .arch_extension virt
    mrs     r0, cpsr                // with no stub, a Pi 2 starts in HYP
    and     r0, #0x1F
    cmp     r0, #0x1A
    bne     1f
    mov     r0, #0xD3
    msr     spsr_cxsf, r0
    adr     r0, 1f
    msr     elr_hyp, r0
    eret
1:
#endif
    ldr     r0, =__bss_start__
    ldr     r1, =__bss_end__
    mov     r2, #0
2:  cmp     r0, r1
    strlo   r2, [r0], #4
    blo     2b

#if __ARM_ARCH >= 7 && defined(MMU_ON)
    // ARMv7's newlib makes unaligned accesses, which fault unless memory is Normal.
    ldr     r0, =translation_table
    ldr     r1, =0x1C02             // the first MiB: Normal, uncached, full access
    str     r1, [r0]
    mcr     p15, 0, r0, c2, c0, 0   // TTBR0
    mcr     p15, 0, r2, c2, c0, 2   // TTBCR
    mov     r0, #1
    mcr     p15, 0, r0, c3, c0, 0   // DACR: client of domain 0
    mcr     p15, 0, r2, c8, c7, 0   // TLBIALL
    dsb
    isb
    mrc     p15, 0, r0, c1, c0, 0
    orr     r0, #1                  // SCTLR.M
    mcr     p15, 0, r0, c1, c0, 0
    isb
#endif

    ldr     r0, =stack_top
    .irp mode, 0x11, 0x12, 0x17, 0x1B, 0x1F, 0x13
    cpsid   aif, #\mode
    mov     sp, r0
    sub     r0, #0x400
    .irp reg, r1, r2, r3, r4, r5, r6, r7, r8, r9, r10, r11, r12, lr
    mov     \reg, #\mode
    .endr
    .endr
    msr     cpsr_fs, r1

    .global lockstep_begin, lockstep_end
lockstep_begin:
    bl      main
lockstep_end:
    b       .

    .bss
    .balign 0x4000
translation_table:
    .space  0x4000
    .space  0x4000
stack_top:
