// The serial line in modelled time, at the baud rate that the UART is set to.
#pragma once

#include "model.h"

struct uart_format {
    unsigned baud_rate, fifo_depth;
};

void serial_line_on_transmit(const struct core *core, struct uart_format format);
void serial_line_on_receive(const struct core *core, struct uart_format format);
// The receive FIFO is seen to be empty.
void serial_line_on_empty(const struct core *core);
// The time for which the program ran does not count, since a byte interrupts it.
void serial_line_on_stub_entry(const struct core *core);
