// Holds the generic timer while a checked interrupt handler runs. The traps could
// otherwise make a handler outlast its timer's period, and so nest or starve the tasks.
#pragma once

#include "control/plan.h"

void handler_time_reset(void);
void handler_time_note_interrupt(void);
void handler_time_after_step(const struct step *step);
// For observed_run.holds_counter, at each plan.
bool handler_time_must_hold(void);

// Whether the instruction accesses the generic timer. Each of these needs a trap.
bool is_timer_access(uint32_t bits);
