// system_call lets C code in User mode call the kernel:
//
//     int system_call(int number, int first, int second);

    .text
    .global system_call
    .type   system_call, %function
system_call:
    push    {r7, lr}            // r7 is callee-saved
    mov     r7, r0
    mov     r0, r1
    mov     r1, r2
    swi     0
    pop     {r7, pc}
