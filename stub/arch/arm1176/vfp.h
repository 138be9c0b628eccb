// The VFP's registers. They stay in the VFP, since the stub uses no floating point.
#pragma once

#include "base/base.h"

// Writes the register if `source` is not NULL, and otherwise reads it. `index` counts
// FPSCR, FPEXC, then d0-d15. False if it is out of range.
bool vfp_access_register(unsigned index, void *destination, const void *source);
void vfp_reset(void);
