// For the exercise: two nested pairs of irq_save and irq_restore.

#include <stdint.h>

uint32_t irq_save(void);
void irq_restore(uint32_t state);

static uint32_t read_irq_mask(void)
{
    uint32_t cpsr;

    __asm__ volatile("mrs %0, cpsr" : "=r"(cpsr));
    return cpsr >> 7 & 1;
}

// call_number is from 1 to 4.
uint32_t is_masked_after(int call_number)
{
    uint32_t masks[4];

    __asm__ volatile("cpsie i");
    uint32_t outer_state = irq_save();
    masks[0] = read_irq_mask();
    uint32_t inner_state = irq_save();
    masks[1] = read_irq_mask();
    irq_restore(inner_state);
    masks[2] = read_irq_mask();
    irq_restore(outer_state);
    masks[3] = read_irq_mask();
    return masks[call_number - 1];
}
