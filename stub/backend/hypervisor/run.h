// One core's loop: enter the guest, and handle the trap or interrupt that follows. Most
// are handled here, and never reach the portable code.
#pragma once

#include "backend/hypervisor/core.h"

// Returns true with an event. Returns false if another core has one, or if this core
// was running alone under RUN_ALL_CORES and the others must now join it.
bool core_run(struct core *core, enum run_mode mode, struct event *event);
