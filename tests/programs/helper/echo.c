// Prints text that the test supplies, then echoes its input in upper case.

#include <stdint.h>

#define REG(offset) (*(volatile uint32_t *)(uintptr_t)(PERIPHERALS + (offset)))
#define GPFSEL1 REG(0x200004)
#define DATA REG(0x201000)
#define FLAGS REG(0x201018)
#define CONTROL REG(0x201030)
#define RX_EMPTY (1 << 4)
#define TX_FULL (1 << 5)
#define PM_RSTC REG(0x10001C)
#define PM_WDOG REG(0x100024)

// The test sets these.
volatile char text[1024];
volatile unsigned text_size;

static void write_byte(char c)
{
    while (FLAGS & TX_FULL) {
    }
    DATA = c;
}

static char read_byte(void)
{
    while (FLAGS & RX_EMPTY) {
    }
    return DATA;
}

__attribute__((noipa)) void printed(void)
{
}

__attribute__((noipa)) void line_done(void)
{
}

int main(void)
{
    GPFSEL1 = (GPFSEL1 & ~(077 << 12)) | 044 << 12;
    CONTROL = 0x301;
    for (unsigned i = 0; i < text_size; i++)
        write_byte(text[i]);
    printed();
    for (char c; (c = read_byte()) != '!';) {
        write_byte(c >= 'a' && c <= 'z' ? c - 'a' + 'A' : c);
        if (c == '\r' || c == '\n')
            line_done();
    }
    PM_WDOG = 0x5A00000A;
    PM_RSTC = 0x5A000020;
    for (;;) {
    }
}
