// Reads peripheral registers for features/device_views/.
#pragma once

#include "base/base.h"

// CNTP_CTL and CNTV_CTL of the selected core, or zeros if it has no generic timer.
struct timer_controls {
    uint32_t physical, virtual;
};

// From this call until board_acquire_uart, the devices have the program's settings, and
// nothing may be sent.
struct timer_controls board_begin_peek(void);
// As cpu_read_device, with the generic timer's interrupts as they were at the stop.
bool board_peek_register(word_t physical, uint32_t *value);
