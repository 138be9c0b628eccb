// Gives the program a stack, and calls main. Lab 1 explains each step.

    .section .text.boot, "ax"
    .global _start
_start:
    mov     sp, #0x8000
    bl      main
halt:
    b       halt
