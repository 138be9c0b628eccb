// A pair of functions that keep the handler out of the code between them, even if such
// pairs are nested. Bit 7 of CPSR masks IRQs, and `mrs r0, cpsr` reads CPSR.
//
//     uint32_t irq_save(void);          masks IRQs, and returns the previous state
//     void irq_restore(uint32_t state); returns to that state

    .text
    .global irq_save
    .type   irq_save, %function
irq_save:
    // Your code goes here.
    bx      lr

    .global irq_restore
    .type   irq_restore, %function
irq_restore:
    // Your code goes here.
    bx      lr
