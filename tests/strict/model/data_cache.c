#include "data_cache.h"

#include <inttypes.h>

#include "cost.h"
#include "decode.h"

#define WHOLE_LEVEL UINT64_MAX

struct maintenance {
    uint64_t physical; // or WHOLE_LEVEL
    unsigned level;    // 1 reaches the point of unification, and 2 reaches RAM
    bool cleans, invalidates;
    struct watermark earlier_stores;
};

static GArray *pending[CORE_COUNT];
static GArray *held_pages; // the address of each page that has holders

void data_cache_reset(void)
{
    for (unsigned i = 0; i < CORE_COUNT; i++)
        pending[i] = g_array_set_size(
            pending[i] ?: g_array_new(false, false, sizeof(struct maintenance)), 0);
    held_pages =
        g_array_set_size(held_pages ?: g_array_new(false, false, sizeof(uint64_t)), 0);
}

// ---- Accesses ----

static void report_words(const struct core *core, const struct location *location,
                         uint16_t words, const char *agent, const char *cause)
{
    if (words)
        report_violation(core, location->stores[__builtin_ctz(words)].by_stub,
                         "data-cache", "%s of %#" PRIx64 " %s", agent,
                         location->physical, cause);
}

static void add_holders(const struct location *location, uint8_t holders)
{
    if (!location->page->holders)
        g_array_append_vals(held_pages, &location->physical, 1);
    location->page->holders |= holders;
}

void data_cache_check_read(const struct core *core, const struct location *location,
                           bool is_cached, const char *reader)
{
    const struct line *line = location->line;

    if (!is_cached) {
        report_words(core, location, line->dirty_words & location->words, reader,
                     "bypasses the cache, where the word may be dirty");
        return;
    }
    report_words(core, location, line->stale_words & location->words, reader,
                 "may hit a line that was cached before an uncached store");
    FOR_EACH_WORD (index, location->words) {
        struct store store = location->stores[index];
        if (!store.is_cached && !watermark_covers(&ordered_stores, store))
            report_words(core, location, BIT(index), reader,
                         "is cached, and follows an uncached store with no barrier");
    }
}

static void count_access(const struct core *core, const struct location *location,
                         enum memory_type type)
{
    if (type == MEMORY_UNCACHED) {
        cost_add(core, COST_UNCACHED_ACCESS);
        return;
    }
    if (!location->line->is_resident)
        cost_add(core, COST_LINE_FILL);
    location->line->is_resident = true;
    add_holders(location, BIT(core->index) | (is_cortex() ? HOLDER_L2 : 0));
}

void data_cache_on_load(const struct core *core, const struct location *location,
                        enum memory_type type)
{
    data_cache_check_read(core, location, type != MEMORY_UNCACHED, "a load");
    count_access(core, location, type);
}

void data_cache_on_store(const struct core *core, const struct location *location,
                         enum memory_type type)
{
    struct line *line = location->line;

    if (type == MEMORY_UNCACHED) {
        report_words(core, location, line->dirty_words, "an uncached store",
                     "may be overwritten by a dirty line");
        // The ARM1176 loads no line speculatively.
        if (is_cortex() ? location->page->holders : line->is_resident)
            line->stale_words |= location->words;
    } else {
        line->stale_words &= ~location->words;
        report_words(core, location, line->stale_words, "a cached store",
                     "may dirty a line that was cached before an uncached store");
    }
    if (type == MEMORY_WRITE_BACK) {
        line->dirty_words |= location->words;
        line->l1_dirty_words |= location->words;
        line->l1_owner = core->index;
    }
    FOR_EACH_WORD (index, location->words)
        location->stores[index] =
            (struct store){sequence_number, core->index, core->party == PARTY_STUB,
                           type != MEMORY_UNCACHED, 0};
    count_access(core, location, type);
}

void data_cache_on_fetch(const struct core *core, const struct location *location,
                         bool is_cached)
{
    const struct line *line = location->line;
    bool uses_l2 = is_cached && is_cortex();

    report_words(core, location,
                 (uses_l2 ? line->l1_dirty_words : line->dirty_words) & location->words,
                 "a fetch", "bypasses the data cache, where the word may be dirty");
    if (uses_l2) {
        report_words(core, location, line->stale_words & location->words, "a fetch",
                     "may hit an L2 line that was cached before an uncached store");
        add_holders(location, HOLDER_L2);
    }
}

// ---- Maintenance ----

static void add_maintenance(const struct core *core, uint32_t key, uint64_t physical,
                            unsigned level, bool follows_own_stores)
{
    unsigned crm = KEY_CRM(key);
    struct maintenance maintenance = {physical, level, crm >= 10, crm < 10 || crm == 14,
                                      ordered_stores};

    if (follows_own_stores)
        maintenance.earlier_stores.limits[core->index] = sequence_number;
    g_array_append_val(pending[core->index], maintenance);
}

void data_cache_maintain_line(const struct core *core, uint32_t key, uint64_t physical,
                              bool is_cached)
{
    add_maintenance(core, key, physical, KEY_CRM(key) == 11 ? 1 : 2, is_cached);
}

// Only the ARM1176 has one instruction for this, which waits for earlier stores.
void data_cache_maintain_level(const struct core *core, uint32_t key, unsigned level)
{
    if (level == 2 && pending[core->index]->len)
        report_violation(
            core, false, "data-cache",
            "no barrier lets L1's write-backs reach L2 before it is swept");
    add_maintenance(core, key, WHOLE_LEVEL, level, !is_cortex());
}

static uint16_t select_earlier(const struct maintenance *maintenance,
                               const struct location *location, uint16_t words)
{
    FOR_EACH_WORD (index, words)
        if (!watermark_covers(&maintenance->earlier_stores, location->stores[index]))
            words &= ~BIT(index);
    return words;
}

// A write-back is a store by this core, which its next DSB completes.
static void clean_words(const struct core *core, const struct maintenance *maintenance,
                        const struct location *location, uint16_t words)
{
    words = select_earlier(maintenance, location, words);
    if (!maintenance->cleans && maintenance->physical == WHOLE_LEVEL)
        report_words(core, location, words, "an invalidation", "discards a dirty word");
    location->line->l1_dirty_words &= ~words;
    if (maintenance->level == 2 || !is_cortex())
        location->line->dirty_words &= ~words;
    FOR_EACH_WORD (index, words) {
        location->stores[index].sequence_number = sequence_number;
        location->stores[index].core_index = core->index;
    }
}

static void invalidate_line(const struct maintenance *maintenance,
                            const struct location *location)
{
    struct line *line = location->line;

    line->stale_words &= ~select_earlier(maintenance, location, line->stale_words);
    line->is_resident = false;
}

static void apply_to_line(const struct core *core,
                          const struct maintenance *maintenance)
{
    struct location location = shadow_locate_line(maintenance->physical);

    clean_words(core, maintenance, &location,
                maintenance->level == 1 ? location.line->l1_dirty_words
                                        : location.line->dirty_words);
    if (maintenance->invalidates)
        invalidate_line(maintenance, &location);
}

// An operation by set and way reaches one cache: L2, or this core's L1. Returns whether
// any cache may still hold the page.
static bool apply_to_page(const struct core *core,
                          const struct maintenance *maintenance, uint64_t physical)
{
    struct page *page = shadow_locate_line(physical).page;
    bool is_l1 = maintenance->level == 1;

    if (maintenance->invalidates && is_l1)
        page->holders &= ~BIT(core->index);
    else if (maintenance->invalidates && page->holders == HOLDER_L2)
        page->holders = 0;

    for (unsigned offset = 0; offset < PAGE_SIZE; offset += shadow_get_line_size()) {
        struct line *line = &page->lines[offset / SHORTEST_LINE];
        if (!line->dirty_words && !line->stale_words && !line->is_resident)
            continue;
        struct location location =
            shadow_locate_line(physical - physical % PAGE_SIZE + offset);
        if (!is_l1)
            clean_words(core, maintenance, &location,
                        line->dirty_words & ~line->l1_dirty_words);
        else if (line->l1_owner == core->index)
            clean_words(core, maintenance, &location, line->l1_dirty_words);
        if (!page->holders)
            invalidate_line(maintenance, &location);
    }
    return page->holders;
}

void data_cache_on_barrier(const struct core *core)
{
    GArray *queue = pending[core->index];

    for (unsigned i = 0; i < queue->len; i++) {
        const struct maintenance *each = &g_array_index(queue, struct maintenance, i);
        if (each->physical != WHOLE_LEVEL) {
            apply_to_line(core, each);
            continue;
        }
        for (unsigned page = held_pages->len; page--;)
            if (!apply_to_page(core, each, g_array_index(held_pages, uint64_t, page)))
                g_array_remove_index_fast(held_pages, page);
    }
    queue->len = 0;
}
