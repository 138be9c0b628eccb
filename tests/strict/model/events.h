// Passes what a core does to each rule that it concerns.
#pragma once

#include "decode.h"

struct instruction {
    uint64_t physical;
    unsigned size;
    struct decoded decoded;
    bool starts_block; // only there can the mode or the page have changed
};

void events_reset(void);
// Before the instruction runs, and whether or not its condition passes.
void events_on_instruction(struct core *core, const struct instruction *instruction);
// After the access.
void events_on_access(struct core *core, uint64_t address, unsigned size, bool is_store,
                      uint32_t value);
