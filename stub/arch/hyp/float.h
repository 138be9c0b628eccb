// The floating-point registers. The stub never uses them, so they stay in the core.
#pragma once

#include "base/base.h"

// These treat them as an array of `size`-byte registers. False if `index` is too large.
bool float_read(unsigned index, size_t size, void *value);
bool float_write(unsigned index, size_t size, const void *value);
void float_clear(void);
