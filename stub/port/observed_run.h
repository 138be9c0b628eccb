// A feature that traps every call makes each cpu_run short. This tells a back end
// without cpu_info.traps_exceptions how to treat such runs.
#pragma once

#include "base/base.h"

extern struct observed_run {
    // An interrupt that the program has unmasked ends the run with EVENT_INTERRUPT.
    // Each instruction that changes the masks must have a trap.
    bool reports_interrupts;
    // The time between runs does not count towards a generic timer's deadline.
    bool pauses_counter;
    // Nor does the start of the next run, which must not access a generic timer.
    bool holds_counter;
    // Cores that have not started, or are in an endless loop with no effect. They need
    // not join every run.
    uint32_t parked_core_mask;
} observed_run;
