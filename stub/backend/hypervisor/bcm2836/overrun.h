// Keeps the interrupted code running when a handler's traps make it slower than its
// interrupt's period.
//
// The program's interrupts do not pass through the stub, so it samples them. After some
// traps with the program's line masked and deasserted, it takes the next assertion
// itself. If the line is still masked then, the handler has overrun. From the second
// consecutive overrun, the interrupt is masked at its source for a short tick. One that
// is never cleared is never masked, and hangs the program as it would without the stub.
#pragma once

#include "backend/hypervisor/core.h"

void overrun_on_trap(struct core *core, unsigned asserted_lines);
// Call it after any interrupt that reaches the stub, with no source masked. True if the
// caller must mask the one line in `pending_lines` for a short tick.
bool overrun_on_interrupt(struct core *core, unsigned pending_lines);
