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
    // Your code goes here.
    bx      lr
