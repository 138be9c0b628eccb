// Stores its input, with the kind of driver that the test selects. It never enters the
// stub of its own accord, except by its IRQ.

#include "interrupt_sources.h"

#define REGISTER(offset) (*(volatile uint32_t *)(uintptr_t)(PERIPHERALS + (offset)))
#define TIMER_COUNT REGISTER(0x3004)
#define GPFSEL1 REGISTER(0x200004)
#define PL011_RX_AND_TX 0x30
#define PL011_TX 0x20

enum driver_flag {
    MINI_UART = 1,
    FIFO = 2,
    IRQ = 4,  // the handler drains the FIFO, while the transmit interrupt is asserted
    SLOW = 8, // after each poll of the status register
};

// The test sets these.
volatile unsigned driver, expected_size;

volatile uint8_t received[1024];
volatile unsigned received_size;

__attribute__((noipa)) static uint32_t get32(volatile uint32_t *address)
{
    return *address;
}

__attribute__((noipa)) void finish(void)
{
}

static bool has_byte(void)
{
    for (uint32_t start = TIMER_COUNT;
         driver & SLOW && get32(&TIMER_COUNT) - start < 2000;) {
    }
    return driver & MINI_UART ? get32(&REGISTER(0x215054)) & 1
                              : !(REGISTER(0x201018) & 0x10);
}

static void drain_fifo(void)
{
    while (has_byte()) {
        volatile uint32_t *data =
            driver & MINI_UART ? &REGISTER(0x215040) : &REGISTER(0x201000);

        received[received_size++] = *data;
        *data = '.';
        if (received_size == expected_size)
            finish();
    }
}

#ifdef __arm__
__attribute__((interrupt("IRQ"), used)) static void handle_irq(void)
{
    uint32_t id = irq_acknowledge();

    drain_fifo();
    REGISTER(0x201044) = PL011_TX;
    irq_complete(id);
}

static void enable_irq(void)
{
    __asm__ volatile("adr r0, 1f; mcr p15, 0, r0, c12, c0, 0\n"
                     "cps #0x12; mov sp, #0x100000; cpsie i, #0x13; b 2f\n"
                     ".balign 32; 1: .rept 7; b handle_irq; .endr; 2:" ::
                         : "r0");
    if (driver & MINI_UART)
        REGISTER(0x215044) = 5;
    else
        REGISTER(0x201038) = PL011_RX_AND_TX;
    uart_enable_irq(driver & MINI_UART);
}
#endif

static void init_uart(void)
{
    if (driver & MINI_UART) {
        REGISTER(0x215004) = 1;   // enable
        REGISTER(0x21504C) = 3;   // 8 bits
        REGISTER(0x215068) = 270; // 115200 baud
        GPFSEL1 = 022 << 12;
        REGISTER(0x215048) = 0xC6; // flush the FIFOs
    } else {
        GPFSEL1 = 044 << 12;
        REGISTER(0x20102C) = 0; // flushes the FIFOs
        REGISTER(0x20102C) = driver & FIFO ? 0x70 : 0x60;
        REGISTER(0x201038) = 0x7F2; // as tutorials do, to "mask" the interrupts
    }
}

int main(void)
{
    init_uart();
#ifdef __arm__
    if (driver & IRQ) {
        enable_irq();
        __asm__ volatile(".global idle; idle: b idle");
    }
#endif
    for (;;)
        drain_fifo();
}
