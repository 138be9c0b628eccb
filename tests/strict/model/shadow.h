// What the model knows of each page, cache line and word of RAM.
#pragma once

#include "ordering.h"

#define SHORTEST_LINE 32

// Each mask has a bit for each word of the line.
struct line {
    uint16_t dirty_words;      // newer in the data cache than in RAM
    uint16_t l1_dirty_words;   // of those, the ones that an instruction fetch misses
    uint16_t stale_words;      // newer in RAM than in a copy that a cache may hold
    uint16_t descriptor_words; // read by a table walk
    uint8_t l1_owner;          // the core that has l1_dirty_words
    bool is_resident;          // loaded into the data cache, and not invalidated since
    uint64_t last_fetches[CORE_COUNT]; // sequence numbers, with the I-cache on
};

#define HOLDER_L2 BIT(CORE_COUNT)

struct page {
    uint8_t holders; // caches that may hold any of it: a bit for each L1, and HOLDER_L2
    struct line lines[PAGE_SIZE / SHORTEST_LINE];
    struct store stores[PAGE_SIZE / 4];
};

// Some words of one line.
struct location {
    uint64_t physical;
    struct page *page;
    struct line *line;
    struct store *stores; // from the line's first word
    uint16_t words;
};

static inline unsigned shadow_get_line_size(void)
{
    return is_cortex() ? 64 : 32;
}

void shadow_reset(void);
// Of the `size` bytes, those in the first line.
struct location shadow_locate(uint64_t physical, unsigned size);
struct location shadow_locate_line(uint64_t physical);

// Runs the statement that follows with `index` at each bit that is set in `mask`.
#define FOR_EACH_WORD(index, mask)                                                    \
    for (unsigned rest = (mask), (index); rest && ((index) = __builtin_ctz(rest), 1); \
         rest &= rest - 1)
