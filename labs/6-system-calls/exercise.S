// system_call lets C code in User mode call the kernel:
//
//     int system_call(int number, int first, int second);

    .text
    .global system_call
    .type   system_call, %function
system_call:
    // Your code goes here.
    bx      lr
