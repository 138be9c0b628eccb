#include "mmu.h"

#include "tlb.h"

static struct stage_controls controls[CORE_COUNT][STAGE_COUNT];

// Recent results, so that most accesses need no walk.
static struct memo {
    uint64_t generation, page;
    const struct stage_controls *stage_1;
    struct mapping mapping;
} memos[64];
static uint64_t generation = 1;

void mmu_discard_memo(void)
{
    generation++;
}

void mmu_read_controls(const struct core *core)
{
    for (enum stage stage = 0; stage < STAGE_COUNT; stage++)
        controls[core->index][stage] = table_walk_read_controls(stage);
    mmu_discard_memo();
}

const struct stage_controls *mmu_get_controls(const struct core *core)
{
    return &controls[core->index]
                    [is_hypervisor(core) ? STAGE_HYPERVISOR : STAGE_PROGRAM];
}

// With stage 1 off, data is uncached, and instructions are cached if SCTLR.I is set.
static struct mapping translate_page(const struct core *core,
                                     const struct stage_controls *stage_1,
                                     uint64_t page)
{
    const struct stage_controls *stage_2 = &controls[core->index][STAGE_2];
    struct translation first = {.is_valid = true, .physical = page};
    struct translation second = {.is_valid = true, .type = MEMORY_WRITE_BACK};

    if (stage_1->is_enabled)
        first = tlb_translate(core, stage_1, page);
    second.physical = first.physical;
    if (first.is_valid && stage_2->is_enabled && stage_1->stage == STAGE_PROGRAM)
        second = tlb_translate(core, stage_2, first.physical);

    enum memory_type type = MIN(first.type, second.type);
    return (struct mapping){
        .is_valid = first.is_valid && second.is_valid,
        .physical = second.physical,
        .data_type = stage_1->sctlr & SCTLR_DATA_CACHE ? type : MEMORY_UNCACHED,
        .is_fetch_cached = stage_1->sctlr & SCTLR_INSTRUCTION_CACHE &&
                           (!stage_1->is_enabled || type != MEMORY_UNCACHED),
    };
}

struct mapping mmu_translate(const struct core *core, uint64_t address)
{
    const struct stage_controls *stage_1 = mmu_get_controls(core);
    uint64_t page = address - address % PAGE_SIZE;
    struct memo *memo = &memos[page / PAGE_SIZE % G_N_ELEMENTS(memos)];

    if (memo->generation != generation || memo->page != page ||
        memo->stage_1 != stage_1)
        *memo = (struct memo){generation, page, stage_1,
                              translate_page(core, stage_1, page)};
    struct mapping mapping = memo->mapping;
    mapping.physical += address % PAGE_SIZE;
    return mapping;
}

void mmu_translate_for_program(const struct core *core, uint64_t address)
{
    const struct stage_controls *stage_1 = &controls[core->index][STAGE_PROGRAM];

    if (stage_1->is_enabled)
        tlb_translate(core, stage_1, address);
}
