// Gives the program a stack, and calls main.

    .section .text.boot, "ax"
    .global _start
_start:
    mov     x0, #0x80000
    mov     sp, x0
    bl      main
halt:
    b       halt
