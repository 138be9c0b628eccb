// The data caches, as the worst that the architecture allows: a dirty line stays until
// it is cleaned, and a Cortex-A may load any line of a cacheable page at any time. The
// cores' caches are coherent with each other, but not with uncached accesses.
#pragma once

#include "shadow.h"

enum memory_type {
    MEMORY_UNCACHED,
    MEMORY_WRITE_THROUGH,
    MEMORY_WRITE_BACK,
};

void data_cache_reset(void);

// `reader` names the agent for a message: "a load", "a table walk".
void data_cache_check_read(const struct core *core, const struct location *location,
                           bool is_cached, const char *reader);
void data_cache_on_load(const struct core *core, const struct location *location,
                        enum memory_type type);
void data_cache_on_store(const struct core *core, const struct location *location,
                         enum memory_type type);
// An instruction fetch misses every L1 data cache, but may go through L2.
void data_cache_on_fetch(const struct core *core, const struct location *location,
                         bool is_cached);

// Maintenance takes effect at the core's next barrier. `is_cached` is whether the
// core's own accesses to the address are, since only then it follows them in order.
void data_cache_maintain_line(const struct core *core, uint32_t key, uint64_t physical,
                              bool is_cached);
void data_cache_maintain_level(const struct core *core, uint32_t key, unsigned level);
void data_cache_on_barrier(const struct core *core);
