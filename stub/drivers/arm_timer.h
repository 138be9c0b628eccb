// The program's ARM timer and its free-running counter (BCM2835 ARM Peripherals,
// chapter 14). Each keeps its count while it is disabled.
#pragma once

#include "base/base.h"

void arm_timer_pause(void);
void arm_timer_resume(void);
// While the timer is paused, the debugger's access to its control register goes to the
// value that arm_timer_resume restores. Returns false for any other access.
bool arm_timer_access_saved_control(word_t offset, bool is_write, uint32_t *value);
// Restores the reset state. A paused timer stays off.
void arm_timer_reset(void);
