// make_output makes one pin an output, and leaves the other pins as they are.
//
// r0 is the address of a GPFSEL register, and r1 the number of the first of the pin's
// three bits. You may change r0-r3. `lsl r2, r2, r1` shifts r2 left by r1 bits.

    .text
    .global make_output
    .type   make_output, %function
make_output:
    // Your code goes here.
    bx      lr
