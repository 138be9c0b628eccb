#include "set_way.h"

#include "data_cache.h"

#define LEVEL_COUNT 2

static struct sweep {
    uint32_t ccsidr;
    uint32_t key;
    unsigned remaining_count;
    uint8_t *visited; // a flag for each line
} sweeps[CORE_COUNT][LEVEL_COUNT];

static uint32_t selections[CORE_COUNT];

void set_way_on_select(const struct core *core, uint32_t csselr)
{
    selections[core->index] = csselr;
}

void set_way_on_geometry(const struct core *core, uint32_t ccsidr)
{
    uint32_t selection = selections[core->index];

    if (selection % 2 == 0 && selection / 2 < LEVEL_COUNT)
        sweeps[core->index][selection / 2].ccsidr = ccsidr;
}

void set_way_on_operation(const struct core *core, uint32_t key, uint32_t operand)
{
    unsigned level_index = get_bits(operand, 3, 1);
    if (level_index >= LEVEL_COUNT)
        return;

    struct sweep *sweep = &sweeps[core->index][level_index];
    unsigned way_count = get_bits(sweep->ccsidr, 12, 3) + 1;
    unsigned set_count = get_bits(sweep->ccsidr, 27, 13) + 1;
    unsigned way_shift = __builtin_clz((way_count - 1) | 1);
    unsigned way = operand >> way_shift;
    unsigned set = get_bits(operand, way_shift - 1, get_bits(sweep->ccsidr, 2, 0) + 4);
    if (!sweep->ccsidr || way >= way_count || set >= set_count)
        return;

    if (!sweep->remaining_count || sweep->key != key) {
        sweep->key = key;
        sweep->remaining_count = way_count * set_count;
        g_free(sweep->visited);
        sweep->visited = g_malloc0(sweep->remaining_count);
    }
    sweep->remaining_count -= !sweep->visited[way * set_count + set];
    sweep->visited[way * set_count + set] = true;
    if (!sweep->remaining_count)
        data_cache_maintain_level(core, key, level_index + 1);
}
