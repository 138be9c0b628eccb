// Access to the calling core's ACTLR. tests/unit/test_actlr.c links a model instead.
#pragma once

#include "base/base.h"

uint32_t actlr_read_hardware(void);
void actlr_write_hardware(uint32_t value);
bool actlr_is_smp_writable(void);
