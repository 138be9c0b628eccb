// Drops to EL0, and makes a thousand system calls.

    .section .text.boot, "ax"
    .global _start
_start:
    adr     x0, vectors
    msr     vbar_el1, x0
    mov     x0, #0x8000
    mov     sp, x0
    mov     x0, #0x4000
    msr     sp_el0, x0
    mov     x0, #0x3C0
    msr     spsr_el1, x0
    adr     x0, user
    msr     elr_el1, x0
leave:
    eret

user:
    add     v31.4s, v9.4s, v9.4s
    svc     #7
    cmp     x1, #1000
    b.ne    user
    brk     #0

    .balign 0x800
vectors:
    .skip   0x400
    add     x1, x1, #1
    eret
