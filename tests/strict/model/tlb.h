// The TLBs. Each keeps every translation that its core has used until it is
// invalidated, and after a reset holds UNKNOWN ones.
#pragma once

#include "table_walk.h"

void tlb_reset(void);

// Walks the tables, and reports if the TLB may give another result.
struct translation tlb_translate(const struct core *core,
                                 const struct stage_controls *controls,
                                 uint64_t address);

void tlb_on_descriptor_store(const struct core *core);
void tlb_invalidate(const struct core *core, uint32_t key, uint64_t operand);
// Each returns whether any entry may have gone.
bool tlb_on_dsb(const struct core *core);
bool tlb_on_synchronization(const struct core *core);
