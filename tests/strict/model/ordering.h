// When a store is certain to have happened. A DMB orders a core's earlier accesses
// before its later ones; a DSB also waits until they are complete.
#pragma once

#include "model.h"

// The latest write toward RAM of one word: a store, or a cache's write-back.
struct store {
    uint64_t sequence_number : 56; // 0 if the word was never written
    uint64_t core_index : 2;
    uint64_t by_stub : 1;
    uint64_t is_cached : 1;
    uint64_t refetch_cores : 4; // those that have since invalidated its line by address
};

// For each core, the sequence number below which its stores count.
struct watermark {
    uint64_t limits[CORE_COUNT];
};

static inline bool watermark_covers(const struct watermark *watermark,
                                    struct store store)
{
    return store.sequence_number <= watermark->limits[store.core_index];
}

extern struct watermark ordered_stores, completed_stores;

void ordering_on_barrier(const struct core *core, bool completes);
// For RAM and peripherals alike.
void ordering_on_store(const struct core *core);
bool ordering_has_incomplete_store(const struct core *core);
