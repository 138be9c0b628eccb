// From a core's virtual address to a physical one and its memory type, through
// whichever stages are on.
#pragma once

#include "table_walk.h"

struct mapping {
    bool is_valid;
    uint64_t physical;
    enum memory_type data_type;
    bool is_fetch_cached;
};

// Call when a system register may have changed.
void mmu_read_controls(const struct core *core);
// Call when a descriptor or a TLB may have.
void mmu_discard_memo(void);

const struct stage_controls *mmu_get_controls(const struct core *core);
struct mapping mmu_translate(const struct core *core, uint64_t address);
// As an address translation instruction does: by the program's stage 1, at any level.
void mmu_translate_for_program(const struct core *core, uint64_t address);
