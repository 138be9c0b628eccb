// The smallest kernel: it starts one program in User mode, and handles its calls.

#define USER_MODE 0xd0          // with IRQ and FIQ masked
#define SYSTEM_MODE 0x1f        // privileged, but with User mode's SP and LR
#define SVC_MODE 0x13

    .section .text.boot, "ax"
    .global _start
_start:
    mov     sp, #0x8000
    ldr     r0, =vectors
    mcr     p15, 0, r0, c12, c0, 0  // VBAR: where exceptions go

    cps     #SYSTEM_MODE
    mov     sp, #0x4000
    mov     lr, #0
    cps     #SVC_MODE

    msr     SPSR_fsxc, #USER_MODE
    ldr     lr, =main
enter:
    movs    pc, lr

    .balign 32
vectors:
    b       .                   // reset
    b       .                   // undefined instruction
    b       handler             // swi
    .rept   5                   // aborts and interrupts
    b       .
    .endr

handler:
    push    {r4, lr}
    ldr     r4, =services
    ldr     r4, [r4, r7, lsl #2]    // a real kernel checks r7 first
    blx     r4
    pop     {r4, lr}
leave:
    movs    pc, lr

sys_add:
    add     r0, r0, r1
    bx      lr

sys_subtract:
    sub     r0, r0, r1
    bx      lr

services:
    .word   sys_add, sys_subtract
