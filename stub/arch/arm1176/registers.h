// The program's system registers. registers.c also implements port/registers.h.
#pragma once

#include "arch/arm1176/cp15.h"

uint32_t sysreg_read(enum sysreg_index index);
void sysreg_write(enum sysreg_index index, uint32_t value);
