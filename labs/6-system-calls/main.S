// The user's program. It asks the kernel to do a subtraction.

#define SYS_SUBTRACT 1

    .text
    .global main
main:
    mov     r0, #50
    mov     r1, #8
    mov     r7, #SYS_SUBTRACT
    swi     0
    mov     r4, r0              // the result
halt:
    b       halt
