// A BCM2835 can hang if it sleeps while an instruction fetch is outstanding
// (raspberrypi/linux, issue 20). So the loop first runs with the WFI's condition
// failing, which brings this cache line and the next into the instruction cache.

    .arm
    .section .text.wait_for_interrupt, "ax"
    .balign 32
    .global wait_for_interrupt
    .type wait_for_interrupt, %function
wait_for_interrupt:
    mov     r0, #1                      // the number of passes
    add     r0, r0, #1                  // WFI precaution
.Lpass:
    subs    r0, r0, #1
    // Beyond the model: the caller need not have completed its stores, as it has today.
    mcreq   p15, 0, r0, c7, c10, 4      // DSB
    mcreq   p15, 0, r0, c7, c0, 4       // WFI, which a masked interrupt ends too
    .balign 32                          // with NOPs
    bne     .Lpass
    bx      lr
