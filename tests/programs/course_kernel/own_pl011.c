// Sets the PL011 up again from scratch, and prints.

#include "kernel.h"

#define UART (PERIPHERALS + 0x201000)

static void print(const char *text)
{
    for (; *text; text++) {
        while (get32(UART + 0x18) & 0x20) {
        }
        put32(UART, *text);
    }
}

void own_pl011(void)
{
    put32(UART + 0x30, 0);
    put32(GPFSEL1, (get32(GPFSEL1) & ~(077 << 12)) | 044 << 12);
    put32(UART + 0x44, 0x7FF);
    put32(UART + 0x24, 26);
    put32(UART + 0x28, 3);
    put32(UART + 0x2C, 0x70);
    put32(UART + 0x38, 0);
    put32(UART + 0x30, 0x301);
    print("PL011 before\n");
    checkpoint();
    print("PL011 after\n");
    record_result(get32(UART + 0x24));
    record_result(get32(UART + 0x28));
}
