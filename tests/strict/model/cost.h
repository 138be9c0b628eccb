// Counts events, and turns them into modelled board time.
#pragma once

#include "model.h"

enum cost_kind {
    COST_INSTRUCTION,
    COST_UNCACHED_ACCESS,
    COST_LINE_FILL,
    COST_PERIPHERAL_ACCESS,
    COST_KIND_COUNT,
};

void cost_open(void);
void cost_add(const struct core *core, enum cost_kind kind);
// The time for which the core has run, which leaves out WFI.
uint64_t cost_get_nanoseconds(const struct core *core);
