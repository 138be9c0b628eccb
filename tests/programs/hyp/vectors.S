// A vector table that calls the handlers in machine.h.

    .weak on_irq, on_fiq, on_fault
    .global install_vectors, vectors
    .type install_vectors, %function
    .text

#ifdef __aarch64__

install_vectors:
    adr     x0, vectors
    msr     vbar_el1, x0
    ret

.macro each_pair op
    .irp pair, "x0, x1", "x2, x3", "x4, x5", "x6, x7", "x8, x9", "x10, x11", \
        "x12, x13", "x14, x15", "x16, x17", "x18, x30"
    \op     \pair, [sp, #offset]
    .set offset, (offset + 16) % 160
    .endr
.endm
    .set offset, 0

.macro vector handler, skip
    .balign 0x80
    sub     sp, sp, #160
    each_pair stp
    bl      \handler
    mrs     x0, elr_el1
    add     x0, x0, #\skip
    msr     elr_el1, x0
    each_pair ldp
    add     sp, sp, #160
    eret
.endm

    .balign 0x800
vectors:
    .rept 3
    vector  on_fault, 4
    vector  on_irq, 0
    vector  on_fiq, 0
    vector  on_fault, 0
    .endr

#else

    .arm
install_vectors:
    adr     r0, vectors
    mcr     p15, 0, r0, c12, c0, 0
    sub     r0, sp, #0x4000
    .irp mode, irq, fiq, abt, und
    msr     SP_\mode, r0
    add     r0, #0x400
    .endr
    bx      lr

.macro entry name, handler, back
\name:
    sub     lr, #\back
    push    {r0-r3, r12, lr}
    bl      \handler
    ldm     sp!, {r0-r3, r12, pc}^
.endm

    .balign 32
vectors:
    b       .
    b       undefined
    b       .
    b       .
    b       data_abort
    b       .
    b       irq
    entry   fiq, on_fiq, 4
    entry   irq, on_irq, 4
    entry   undefined, on_fault, 0
    entry   data_abort, on_fault, 4

#endif
