// add_results returns f(1) + f(2) + ... + f(n), or 0 if n is 0. r0 is n, and r1 is the
// address of the function f. It follows the calling convention, and so must you.

    .text
    .global add_results
    .type   add_results, %function
add_results:
    // Your code goes here.
    bx      lr
