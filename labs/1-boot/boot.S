// The first instructions after the firmware. C needs two things before it can run:
// a stack, and zeros in the variables that have no initial value (the BSS).

    .section .text.boot, "ax"
    .global _start
_start:
    mov     sp, #0x8000

    ldr     r4, =bss_start
    ldr     r5, =bss_end
    mov     r6, #0
clear:
    cmp     r4, r5
    strne   r6, [r4], #4
    bne     clear

    bl      main
halt:
    b       halt
