#include "tlb.h"

#include <inttypes.h>

#include "decode.h"

#define ANY UINT64_MAX
#define GLOBAL_ASID 0x10000U
#define ADDRESS_BITS 48

struct entry {
    uint64_t key; // first, for g_int64_hash
    uint64_t address;
    unsigned asid;
    struct translation translation;
};

struct invalidation {
    unsigned stages; // a bit for each
    uint64_t address, asid;
    bool is_broadcast;
};

static struct tlb {
    GHashTable *entries[STAGE_COUNT];
    unsigned initialized_stages;
    GArray *issued;    // until this core's DSB
    GArray *completed; // until it synchronizes
    uint64_t last_descriptor_store;
} tlbs[CORE_COUNT];

void tlb_reset(void)
{
    for (struct tlb *tlb = tlbs; tlb < tlbs + CORE_COUNT; tlb++) {
        if (!tlb->issued) {
            tlb->issued = g_array_new(false, false, sizeof(struct invalidation));
            tlb->completed = g_array_new(false, false, sizeof(struct invalidation));
            for (unsigned stage = 0; stage < STAGE_COUNT; stage++)
                tlb->entries[stage] =
                    g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
        }
        tlb->initialized_stages = tlb->issued->len = tlb->completed->len = 0;
    }
}

static uint64_t make_key(uint64_t address, unsigned asid)
{
    return (uint64_t)asid << 40 | get_bits(address, ADDRESS_BITS, 12);
}

struct translation tlb_translate(const struct core *core,
                                 const struct stage_controls *controls,
                                 uint64_t address)
{
    const struct tlb *tlb = &tlbs[core->index];
    GHashTable *entries = tlb->entries[controls->stage];
    struct translation translation = table_walk(core, controls, address);
    const struct entry *entry =
        g_hash_table_lookup(entries, &(uint64_t){make_key(address, GLOBAL_ASID)})
            ?: g_hash_table_lookup(entries,
                                   &(uint64_t){make_key(address, controls->asid)});
    unsigned stage_number = controls->stage == STAGE_2 ? 2 : 1;

    // The stub starts every program, and must give it an empty TLB.
    if (!(tlb->initialized_stages & BIT(controls->stage)))
        report_violation(core, true, "tlb",
                         "stage %u is on, and its TLB was not invalidated since reset",
                         stage_number);
    if (entry && entry->translation.descriptor != translation.descriptor) {
        report_violation(core, controls->stage == STAGE_2, "tlb",
                         "stage %u may translate %#" PRIx64 " by the old descriptor "
                         "%#" PRIx64 ", not by %#" PRIx64,
                         stage_number, address, entry->translation.descriptor,
                         translation.descriptor);
    } else if (!entry && translation.is_valid) {
        unsigned asid = translation.is_global ? GLOBAL_ASID : controls->asid;
        struct entry filled = {make_key(address, asid), address, asid, translation};
        g_hash_table_add(entries, g_memdup2(&filled, sizeof filled));
    }
    return translation;
}

// ---- Invalidation ----

void tlb_on_descriptor_store(const struct core *core)
{
    tlbs[core->index].last_descriptor_store = sequence_number;
}

static struct invalidation decode_invalidation(uint32_t key, uint64_t operand)
{
    unsigned crm = KEY_CRM(key), op2 = KEY_OP2(key);
    struct invalidation invalidation = {BIT(STAGE_PROGRAM), ANY, ANY, crm < 4};

    if (KEY_OP1(key) == 4 && crm % 4 == 0) // by IPA
        return (struct invalidation){BIT(STAGE_2), ANY, ANY, crm == 0};
    if (KEY_OP1(key) == 4)
        invalidation.stages = op2 == 4 || op2 == 6 ? BIT(STAGE_PROGRAM) | BIT(STAGE_2)
                                                   : BIT(STAGE_HYPERVISOR);
    if (op2 % 2)
        invalidation.address = is_aarch64() ? operand << 12 : operand;
    if (KEY_OP1(key) == 0 && (op2 % 4 == 1 || op2 == 2))
        invalidation.asid = is_aarch64() ? operand >> 48 : get_bits(operand, 7, 0);
    return invalidation;
}

void tlb_invalidate(const struct core *core, uint32_t key, uint64_t operand)
{
    struct tlb *tlb = &tlbs[core->index];
    struct invalidation invalidation = decode_invalidation(key, operand);

    if (tlb->last_descriptor_store > completed_stores.limits[core->index])
        report_violation(core, false, "tlb",
                         "no DSB separates a descriptor's store from this "
                         "invalidation, so a walk may load the old one again");
    g_array_append_val(tlb->issued, invalidation);
}

static gboolean is_invalidated(void *key, void *value, void *context)
{
    const struct entry *entry = key;
    const struct invalidation *invalidation = context;
    bool by_address = invalidation->address != ANY;

    (void)value;
    if (by_address && get_bits(invalidation->address ^ entry->address, ADDRESS_BITS,
                               entry->translation.size_log2))
        return false;
    return invalidation->asid == ANY || invalidation->asid == entry->asid ||
           (by_address && entry->asid == GLOBAL_ASID);
}

static void apply_invalidation(struct tlb *tlb, struct invalidation *invalidation)
{
    for (unsigned stage = 0; stage < STAGE_COUNT; stage++)
        if (invalidation->stages & BIT(stage))
            g_hash_table_foreach_remove(tlb->entries[stage], is_invalidated,
                                        invalidation);
    if (invalidation->address == ANY && invalidation->asid == ANY)
        tlb->initialized_stages |= invalidation->stages;
}

bool tlb_on_dsb(const struct core *core)
{
    struct tlb *tlb = &tlbs[core->index];
    unsigned count = tlb->issued->len;

    for (unsigned i = 0; i < count; i++) {
        struct invalidation *each = &g_array_index(tlb->issued, struct invalidation, i);
        g_array_append_vals(tlb->completed, each, 1);
        for (unsigned other = 0; other < CORE_COUNT && each->is_broadcast; other++)
            if (other != core->index)
                apply_invalidation(&tlbs[other], each);
    }
    tlb->issued->len = 0;
    return count;
}

bool tlb_on_synchronization(const struct core *core)
{
    struct tlb *tlb = &tlbs[core->index];
    unsigned count = tlb->completed->len;

    for (unsigned i = 0; i < count; i++)
        apply_invalidation(tlb, &g_array_index(tlb->completed, struct invalidation, i));
    tlb->completed->len = 0;
    return count;
}
