// Gives the pins to the mini UART, prints, and may read a byte.

#include "kernel.h"

#define AUX (PERIPHERALS + 0x215000)
#define IO (AUX + 0x40)
#define LSR (AUX + 0x54)

static void print(const char *text)
{
    for (; *text; text++) {
        while (!(get32(LSR) & 0x20)) {
        }
        put32(IO, *text);
    }
}

void mini_uart(void)
{
    put32(AUX + 4, 1);
    put32(AUX + 0x60, 0);
    put32(AUX + 0x44, 0);
    put32(AUX + 0x4C, 3);
    put32(AUX + 0x68, 270);
    put32(GPFSEL1, (get32(GPFSEL1) & ~(077 << 12)) | 022 << 12);
    put32(AUX + 0x60, 3);
    print("mini before\n");
    checkpoint();
    print("mini after\n");
    record_result(get32(GPFSEL1) >> 12 & 077);
}

// Polls for input for ever, and would consume a Ctrl-C if it could.
void mini_uart_input(void)
{
    extern volatile uint32_t finished;

    mini_uart();
    finished = 0x600D600D;
    for (;;)
        if (get32(LSR) & 1)
            record_result(get32(IO));
}
