// The emulated firmware. Every core starts here, at address 0, in Secure
// SVC, and kernel.img is entered in the state in which a board enters it.
#include "firmware.h"

#define MACHINE_BCM2708 0xC42
#define MODE_MONITOR 0x16
#define HYP_ALL_MASKED 0x1DA
#define SCR_NONSECURE_HVC_NO_SMC 0x1B1
#define NSACR_SMP_AND_VFP 0x60C00
#define MAILBOX3_IRQ (1 << 3)

    .global _start
_start:
#if HAS_GIC
    // QEMU starts a Pi 4 in AArch64's EL3, so these are A64 instructions.
    .word   0xD51E115F                  // msr  cptr_el3, xzr
    .word   0xD2800000 | SCR_NONSECURE_HVC_NO_SMC << 5 // mov  x0, #...
    .word   0xD51E1100                  // msr  scr_el3, x0
    .word   0xD2800000 | HYP_ALL_MASKED << 5 // mov  x0, #...
    .word   0xD51E4000                  // msr  spsr_el3, x0
    .word   0x10000060                  // adr  x0, in_hyp
    .word   0xD51E4020                  // msr  elr_el3, x0
    .word   0xD69F03E0                  // eret
in_hyp:
    ldr     r4, =GICD_CTLR
    add     r5, r4, #GICC_CTLR
    mov     r1, #1
    str     r1, [r4]
    str     r1, [r5]
    mov     r2, #0xFF
    str     r2, [r5, #GICC_PMR - GICC_CTLR]
    mrc     p15, 0, r0, c0, c0, 5       // MPIDR
    ands    r0, r0, #3
    beq     first_core

    // As below, but QEMU's Pi 4 has no mailbox interrupts, so these poll on a timer.
    mov     r2, #GIC_HYP_TIMER
    str     r2, [r4, #GICD_ISENABLER0]
    ldr     r5, =CORE_MAILBOX3
    mov     r2, #POLL_TICKS
1:  mcr     p15, 4, r2, c14, c2, 0      // CNTHP_TVAL
    mcr     p15, 4, r1, c14, c2, 1      // CNTHP_CTL
    wfi
    ldr     r3, [r5, r0, lsl #4]
    cmp     r3, #0
    beq     1b
    str     r3, [r5, r0, lsl #4]
    mov     r1, #0
    mcr     p15, 4, r1, c14, c2, 1
#elif __ARM_ARCH >= 7
    cps     #MODE_MONITOR
    ldr     r0, =NSACR_SMP_AND_VFP
    mcr     p15, 0, r0, c1, c1, 2
    ldr     r0, =SCR_NONSECURE_HVC_NO_SMC
    mcr     p15, 0, r0, c1, c1, 0
    ldr     r0, =HYP_ALL_MASKED
    msr     spsr_cxsf, r0
    adr     lr, in_hyp
    movs    pc, lr
in_hyp:
    mrc     p15, 0, r0, c0, c0, 5       // MPIDR
    ands    r0, r0, #3
    beq     first_core

    // The other cores wait below 0x100 for an address in their mailbox 3. A board
    // waits in WFE, in which QEMU would spin, so these wait for the mailbox's IRQ.
    ldr     r4, =CORE_MAILBOX_CONTROL
    ldr     r5, =CORE_MAILBOX3
    mov     r1, #MAILBOX3_IRQ
    str     r1, [r4, r0, lsl #2]
1:  wfi
    ldr     r3, [r5, r0, lsl #4]
    cmp     r3, #0
    beq     1b
    str     r3, [r5, r0, lsl #4]
    mov     r1, #0
    str     r1, [r4, r0, lsl #2]
#else
    b       first_core
#endif

enter:                                  // r3: entry address
    mov     r0, #0
    ldr     r1, =MACHINE_BCM2708
    mov     r2, #ATAGS
    bx      r3
    .ltorg

    atags

first_core:
    adr     r0, ranges
    ldr     r4, =FILL_MULTIPLIER
    mov     r5, r4
1:  ldm     r0!, {r1, r2}
    cmp     r2, #0
    beq     3f
2:  mla     r5, r4, r5, r4
    str     r5, [r1], #4
    subs    r2, r2, #4
    bne     2b
    b       1b

3:  ldr     r0, =GPFSEL3
    ldr     r1, =BLUETOOTH_PINS
    str     r1, [r0]
    ldr     r0, =GPFSEL1
    ldr     r1, =HEADER_PINS
    str     r1, [r0]
#if __ARM_ARCH < 7
    // On a board the GPU does all that, so a jump to 0 only enters the kernel again.
    ldr     r0, =0xE3A03902             // mov r3, #0x8000
    mov     r1, #0
    str     r0, [r1]
#endif
    // What the firmware leaves in the other registers is UNKNOWN, and seldom 0.
    .irp    register, r6, r7, r8, r9, r10, r11, r12, sp, lr
    mov     \register, r5
    .endr
    mov     r3, #LOAD_ADDRESS
    b       enter

ranges:
    fill_ranges
