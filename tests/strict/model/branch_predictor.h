// The ARM1176's branch target cache, which must be flushed when the MMU is switched on
// or off (DDI 0100I, B2.7.5). A Cortex-A's needs no such care.
#pragma once

#include "model.h"

void branch_predictor_reset(void);
void branch_predictor_on_control(uint64_t sctlr);
void branch_predictor_on_flush(void);
void branch_predictor_on_branch(const struct core *core);
