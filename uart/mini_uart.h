// The mini UART (BCM2835 ARM Peripherals, chapter 2). The stub never configures it, and
// uses it only while the program has routed the pins to it.
#pragma once

#include "uart/uart.h"

#define AUX_IRQ_SOURCE 29

enum mini_uart_register {
    AUX_IRQ = 0x215000,
    AUX_ENABLES = 0x215004,
    AUX_MU_IO = 0x215040,
    AUX_MU_IER = 0x215044,
    AUX_MU_IIR = 0x215048,
    AUX_MU_LCR = 0x21504C,
    AUX_MU_LSR = 0x215054,
    AUX_MU_CNTL = 0x215060,
    AUX_MU_STAT = 0x215064,
};

enum mini_uart_bits {
    AUX_ENABLE_UART = BIT(0),
    AUX_MU_IER_RX = BIT(0), // the datasheet has these two swapped
    AUX_MU_IER_TX = BIT(1),
    AUX_MU_LCR_DIVISOR = BIT(7),
    AUX_MU_CNTL_RX = BIT(0),
    AUX_MU_CNTL_TX = BIT(1),
    AUX_MU_STAT_RX_READY = BIT(0),
    AUX_MU_STAT_TX_DONE = BIT(9),
};

// Returns whether the receiver was enabled. One that is not routed to a pin sees a low
// input, and fills its FIFO with zeros (2.1.1).
bool mini_uart_set_receiver(bool is_enabled);
