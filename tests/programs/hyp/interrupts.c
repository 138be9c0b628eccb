// Takes the one FIQ for a timer, and IRQs from another timer and from each UART in
// turn. Then it disables the UARTs and every interrupt.
#include "machine.h"

#define TIMER_MATCHED REG(0x3000)
#define TIMER_COUNT REG(0x3004)
#define TIMER_COMPARE(n) REG(0x300C + 4 * (n))
#define PENDING(n) REG(0xB204 + 4 * (n))
#define FIQ_CONTROL REG(0xB20C)
#define ENABLE(n) REG(0xB210 + 4 * (n))
#define DISABLE(n) REG(0xB21C + 4 * (n))
#define GPFSEL1 REG(0x200004)

volatile unsigned irqs, fiqs, after_window, spurious, received;
volatile char text[16];

static void set_timer(unsigned n)
{
    TIMER_MATCHED = 1 << n;
    // Until the comparator is ahead of the count, however slow the machine.
    do
        TIMER_COMPARE(n) = TIMER_COUNT + 2000;
    while ((int32_t)(TIMER_COMPARE(n) - TIMER_COUNT) < 0);
}

void on_fiq(void)
{
    spurious += !(TIMER_MATCHED & 1 << 1) || !(LOCAL(0x70) & 1 << 8);
    fiqs++;
    set_timer(1);
}

void on_irq(void)
{
    if (PENDING(0) & 1 << 3) {
        irqs++;
        set_timer(3);
    } else if (PENDING(1) & 1 << 25 && REG(0xB200) & 1 << 19 && !(PENDING(0) >> 29)) {
        text[received++] = REG(0x201000);
    } else if (PENDING(0) & 1 << 29 && (REG(0x215048) & 7) == 4) {
        text[received++] = REG(0x215040);
    } else {
        spurious += !(PENDING(0) & 1 << 3);
    }
}

__attribute__((noipa)) void prompt_for_input(volatile uint32_t *data,
                                             const char *prompt, unsigned total_count)
{
    while (*prompt)
        *data = *prompt++;
    while (received < total_count)
        __asm__ volatile("wfi");
}

int main(void)
{
    install_vectors();
    set_timer(1);
    set_timer(3);
    FIQ_CONTROL = 0x80 + 1;
    ENABLE(0) = 1 << 3;

    // Both are pending and masked, and then FIQ is unmasked for one instruction.
    while ((TIMER_MATCHED & 0xA) != 0xA) {
    }
    unmask_fiq();
    __asm__ volatile("isb");
    mask_both();
    after_window = fiqs;

    unmask_irq();
    unmask_fiq();
    while (irqs < 20 || fiqs < 20)
        __asm__ volatile("wfi");

    GPFSEL1 = 4 << 12 | 4 << 15;
    REG(0x201038) = 1 << 4;
    ENABLE(1) = 1 << 25;
    prompt_for_input(&REG(0x201000), "PL011?\n", 4);

    REG(0x215004) = 1;
    GPFSEL1 = 2 << 12 | 2 << 15;
    REG(0x215044) = 1;
    ENABLE(0) = 1 << 29;
    prompt_for_input(&REG(0x215040), "Mini?\n", 8);

    mask_both();
    for (const char *each = "Masked\n"; *each; each++)
        REG(0x215040) = *each;
    GPFSEL1 = REG(0x201030) = REG(0x215004) = 0;
    DISABLE(0) = DISABLE(1) = DISABLE(2) = ~0U;
    LOCAL(0x40) = LOCAL(0x50) = 0;
    LOCAL(0x0C) = 0xF;
    for (;;) {
    }
}
