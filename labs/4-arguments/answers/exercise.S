// Write this C function in assembly. `adds` and then `adc` add two 64-bit numbers.
//
//     long long add_wide(unsigned first, long long second, unsigned third)
//     {
//         return first + second + third;
//     }

    .text
    .global add_wide
    .type   add_wide, %function
add_wide:
    adds    r0, r2, r0          // second is in r2 and r3, and r1 is unused
    adc     r1, r3, #0
    ldr     r2, [sp]            // third
    adds    r0, r0, r2
    adc     r1, r1, #0
    bx      lr
