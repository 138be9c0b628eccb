// The program's view of ACTLR. A Cortex-A7 needs the SMP bit set for every cache and
// TLB operation (DDI 0464F, table 4-60), and the stub uses those whatever the program
// does.
#pragma once

#include "base/base.h"

// Each acts on the calling core, whose number is `core`.
void actlr_init_core(unsigned core);
void actlr_reset(unsigned core);
uint32_t actlr_read(unsigned core);
void actlr_write(unsigned core, uint32_t value);
