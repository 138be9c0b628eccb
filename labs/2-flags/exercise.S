// clamp returns r0, but no less than r1 and no more than r2. All three are signed, and
// the result goes in r0.

    .text
    .global clamp
    .type   clamp, %function
clamp:
    // Your code goes here.
    bx      lr
