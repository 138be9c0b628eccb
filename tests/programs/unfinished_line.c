// Prints text that the test supplies, and then causes a message from the debugger.

#include <stdint.h>

#include "pistub.h"

#define REG(offset) (*(volatile uint32_t *)(uintptr_t)(PERIPHERALS + (offset)))
#define UART_DATA REG(0x201000)
#define PM_RSTC REG(0x10001C)
#define PM_WDOG REG(0x100024)

// The test sets these. Each text fits the UART's FIFO.
char first_uart_text[8], semihosting_text[8], last_uart_text[8];
volatile enum {
    FAULT,
    FAIL_CONDITION,
    REBOOT
} action;

static void write_uart(const char *text)
{
    while (*text)
        UART_DATA = *text++;
}

__attribute__((noipa)) void evaluate_condition(void)
{
}

int main(void)
{
    write_uart(first_uart_text);
    pistub_print(semihosting_text);
    write_uart(last_uart_text);
    if (action == FAULT)
        __asm__ volatile("udf #0");
    if (action == FAIL_CONDITION)
        evaluate_condition();
    PM_WDOG = 0x5A00000A;
    PM_RSTC = 0x5A000020;
    for (;;) {
    }
}
