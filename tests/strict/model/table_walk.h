// Walks translation tables: the short format of ARMv6 and ARMv7, and the long format
// of ARMv7 and AArch64.
#pragma once

#include "data_cache.h"

enum stage {
    STAGE_PROGRAM,    // stage 1 below the hypervisor, and the ARM1176's only one
    STAGE_HYPERVISOR, // stage 1 of HYP mode or EL2
    STAGE_2,
    STAGE_COUNT,
};

#define SCTLR_MMU BIT(0)
#define SCTLR_DATA_CACHE BIT(2)
#define SCTLR_INSTRUCTION_CACHE BIT(12)

// The registers that control one stage.
struct stage_controls {
    enum stage stage;
    bool is_enabled;
    uint64_t sctlr, tcr, ttbr[2], mair;
    unsigned asid;
};

struct translation {
    bool is_valid, is_global;
    enum memory_type type;
    unsigned size_log2;  // of the page or block
    uint64_t physical;   // of the 4 KiB that hold the address
    uint64_t descriptor; // the last one
};

struct stage_controls table_walk_read_controls(enum stage stage);
struct translation table_walk(const struct core *core,
                              const struct stage_controls *controls, uint64_t address);
