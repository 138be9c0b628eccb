#include "ordering.h"

struct watermark ordered_stores, completed_stores;

static uint64_t last_stores[CORE_COUNT];

void ordering_on_barrier(const struct core *core, bool completes)
{
    ordered_stores.limits[core->index] = sequence_number;
    if (completes)
        completed_stores.limits[core->index] = sequence_number;
}

void ordering_on_store(const struct core *core)
{
    last_stores[core->index] = sequence_number;
}

bool ordering_has_incomplete_store(const struct core *core)
{
    return last_stores[core->index] > completed_stores.limits[core->index];
}
