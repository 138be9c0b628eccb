// Every way of writing PC in AArch64. A wrong branch reaches `unreachable`.
    .macro unreachable
    udf     #0
    .endm

    .text
    .global main
main:
    stp     x29, x30, [sp, #-16]!
    adr     x0, vectors
    msr     vbar_el1, x0
    bl      conditions
    bl      registers
    bl      exclusives
    bl      masks
    bl      exceptions
    ldp     x29, x30, [sp], #16
    ret

conditions:                         // each of them, under each setting of the flags
    mov     w0, #0
    mov     w2, #0x10000000
1:  msr     nzcv, x0
    .irp c, eq, ne, cs, cc, mi, pl, vs, vc, hi, ls, ge, lt, gt, le, al
    b.\c    2f
    add     x1, x1, #1
2:
    .endr
    add     w0, w0, w2
    cbnz    w0, 1b
    ret

registers:
    mov     x0, #(1 << 40)
    cbz     x0, .
    cbnz    w0, .
    tbz     x0, #40, .
    tbnz    x0, #8, .
    cbz     w0, 1f
    unreachable
1:  tbnz    x0, #40, 1f
    unreachable
1:  adr     x0, 1f
    br      x0
    unreachable
1:  mov     x1, x30
    adr     x30, 1f
1:  blr     x30                     // to itself, and then to the next instruction
    ret     x1

exclusives:
    ldr     x1, =scratch
    .irp size, , b, h
1:  ldaxr\size w2, [x1]
    add     w2, w2, #1
    stlxr\size w3, w2, [x1]
    cbnz    w3, 1b
    .endr
    ldxp    x2, x3, [x1]
    stxp    w0, x1, xzr, [x1]
    ldp     x4, x5, [x1]
    stxr    w0, x2, [x1]            // fails: the last store used up the reservation
    ldxr    x2, [x1]
    clrex
    stxr    w0, xzr, [x1]           // fails too
    ldr     x2, [x1]
    ret

masks:
    msr     daifclr, #0xF
    mrs     x0, daif
    msr     daifset, #0x2
    mrs     x1, daif
    msr     daif, x0
    msr     daifset, #0xF
    msr     spsel, #0
    mrs     x0, spsel
    msr     spsel, #1
    mrs     x0, CurrentEL
    ret

// The handlers return with the status in x6.
exceptions:
    msr     nzcv, xzr               // QEMU clears them on entry; a processor does not
    mov     x6, #0x3C4              // EL1 on SP_EL0
    svc     #1
    mov     x6, #0                  // EL0, with interrupts unmasked
    svc     #2
    mov     x6, #0x3C5
    svc     #3
    ret

    .balign 0x800
vectors:
    .rept 3
    mrs     x0, spsr_el1
    mrs     x1, elr_el1
    mrs     x2, esr_el1
    msr     spsr_el1, x6
    eret
    .balign 0x200
    .endr

    .bss
    .balign 16
scratch:
    .space  16
