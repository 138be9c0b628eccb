// Tests the debug hardware, by running a few instructions as the guest.
#pragma once

#include "backend/hypervisor/core.h"

// Fills in debug_support. It overwrites the guest state of `core`, the calling core.
void probe_debug_hardware(struct core *core);
