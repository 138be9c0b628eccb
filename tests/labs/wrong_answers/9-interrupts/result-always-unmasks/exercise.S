    .text
    .global irq_save
    .type   irq_save, %function
irq_save:
    cpsid   i
    bx      lr

    .global irq_restore
    .type   irq_restore, %function
irq_restore:
    cpsie   i
    bx      lr
