// Decides which other cores a run needs.
#pragma once

#include "backend/hypervisor/core.h"

// Where every core executes Secure start-up code from reset, or NO_ADDRESS.
extern word_t secure_entry;

// Whether the program has asked for `core` to start, and it has not started yet.
bool is_core_released(const struct core *core);
// Whether a core other than `core` must run at once: one that is not parked.
bool has_other_active_cores(const struct core *core);
// While `core` runs alone: whether the others must now join it.
bool must_start_other_cores(const struct core *core);
