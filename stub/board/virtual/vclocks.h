// Decides when the program's clocks run. All stand still during a stop.
//
// Only the system timer can lose a tick for good. Once the program uses its
// comparators, it also stands still while the stub handles a trap or sends output, and
// it runs slowly while the stub steps the program. The generic timer follows
// port/observed_run.h.
#pragma once

#include "board/virtual/mmio_access.h"
#include "port/cpu.h"

// Call it between the next two.
void vclocks_reset(void);
// Around each exchange with the client.
void vclocks_pause(void);
void vclocks_resume(void);
// Between those two: gives the generic timer's interrupts their state at the pause.
void vclocks_hold_counter(void);

// Around each cpu_run.
void vclocks_begin_run(enum run_mode mode);
void vclocks_end_run(const struct event *event);

// For ARM_TIMER_CONTROL, so that GDB reads and writes the program's value.
enum fault_reason vclocks_access_arm_timer(struct mmio_access *access);
