#include "arch/arm1176/watchpoints.h"

#include "arch/arm1176/debug.h"
#include "arch/arm1176/debug_match.h"
#include "arch/arm32/modes.h"

#define WCR_ENABLED_IN_ALL_MODES (CONTROL_ENABLE | CONTROL_PRIVILEGED | CONTROL_USER)

static struct comparator {
    word_t word;
    uint32_t control;   // 0 while it is free
    uint32_t old_value; // at the start of the run
} comparators[WATCHPOINT_COUNT];

static uint32_t program_dfsr, program_far;

static bool is_any_in_use(void)
{
    return comparators[0].control | comparators[1].control;
}

// A hit would overwrite Abort mode's own LR and SPSR (13.8.5). And if a debug mode is
// on, the comparators are the program's, or a JTAG probe's.
bool debug_requires_stepping(void)
{
    return debug_catches_vectors() ||
           (is_any_in_use() &&
            ((cpu->status & CPSR_MODE) == MODE_ABT || debug_is_unavailable()));
}

bool watchpoints_load(void)
{
    uint32_t registers[DEBUG_LOCKED_COUNT];

    if (!is_any_in_use() || debug_is_unavailable())
        return false;
    memset(registers, 0, sizeof registers);
    for (unsigned i = 0; i < WATCHPOINT_COUNT; i++) {
        if (!comparators[i].control)
            continue;
        cpu_machine.read(comparators[i].word, 4, &comparators[i].old_value);
        registers[DEBUG_WVR0 + i] = comparators[i].word;
        registers[DEBUG_WCR0 + i] = comparators[i].control;
    }
    program_dfsr = debug_read(DEBUG_DFSR);
    program_far = debug_read(DEBUG_FAR);
    return debug_load_stub(registers);
}

// A store that changes nothing is not reported. The abort is imprecise, and both
// comparators may have matched by then, so the value decides where possible. For a
// doubleword access, `address` may be that of either word.
static bool is_reportable_hit(const struct comparator *comparator, word_t address)
{
    uint32_t value;

    if (comparator->control & WCR_LOAD ||
        !cpu_machine.read(comparator->word, 4, &value))
        return comparator->control && address / 8 == comparator->word / 8;
    for (unsigned byte = 0; byte < 4; byte++)
        if (comparator->control & BIT(CONTROL_BYTES_SHIFT + byte) &&
            (uint8_t)((value ^ comparator->old_value) >> 8 * byte))
            return true;
    return false;
}

bool watchpoints_claim_abort(struct event *event)
{
    word_t address = debug_read(DEBUG_FAR);

    if (!is_any_in_use())
        return false;
    debug_write(DEBUG_DFSR, program_dfsr);
    debug_write(DEBUG_FAR, program_far);
    event->kind = EVENT_SERIAL; // with no reportable hit, the run resumes
    for (unsigned i = 0; i < WATCHPOINT_COUNT; i++)
        if (is_reportable_hit(&comparators[i], address) &&
            (event->kind == EVENT_SERIAL || address / 4 == comparators[i].word / 4)) {
            event->kind = EVENT_WATCH_AFTER;
            event->address = comparators[i].word;
        }
    return true;
}

// Matches the bytes of `range` that lie in `word`.
static struct comparator make_comparator(enum hw_breakpoint_type type,
                                         struct range range, word_t word)
{
    uint32_t control = WCR_ENABLED_IN_ALL_MODES |
                       (type == HW_WATCH_WRITE ? 0 : WCR_LOAD) |
                       (type == HW_WATCH_READ ? 0 : WCR_STORE);

    for (unsigned byte = 0; byte < 4; byte++)
        control |= range_contains(range, word + byte) << (CONTROL_BYTES_SHIFT + byte);
    return (struct comparator){word, control, 0};
}

// A chip can be wired so that they do nothing, and QEMU has none.
static bool run_probe(const struct watchpoint_probe *probe)
{
    struct range scratch = {probe->scratch_address, 4};

    for (unsigned i = 0; i < WATCHPOINT_COUNT; i++) {
        comparators[i] = make_comparator(HW_WATCH_WRITE, scratch, scratch.start);
        bool is_working = watchpoints_load() && probe->try_store();
        debug_unload();
        comparators[i].control = 0;
        if (!is_working)
            return false;
    }
    return true;
}

static struct comparator *find_comparator(word_t word)
{
    for (unsigned i = 0; i < WATCHPOINT_COUNT; i++)
        if (comparators[i].control && comparators[i].word == word)
            return &comparators[i];
    return NULL;
}

bool watchpoints_insert(enum hw_breakpoint_type type, word_t address, word_t size,
                        const struct watchpoint_probe *probe)
{
    static bool is_probed, is_working;
    word_t first = address & ~3U, last = (address + size - 1) & ~3U;
    unsigned free_count = !comparators[0].control + !comparators[1].control;

    // A hit identifies only the word, so no word is shared. The accesses of the stub's
    // context switch must never match.
    if (type == HW_BREAKPOINT || (last - first) / 4 >= free_count ||
        find_comparator(first) || find_comparator(last) ||
        range_contains(memory_map.stub, first) || range_contains(memory_map.stub, last))
        return false;
    if (!is_probed && debug_is_unavailable())
        return false;
    if (!is_probed)
        is_working = run_probe(probe);
    is_probed = true;
    for (word_t word = first; is_working && word != last + 4; word += 4)
        comparators[comparators[0].control != 0] =
            make_comparator(type, (struct range){address, size}, word);
    return is_working;
}

void watchpoints_remove(word_t address, word_t size)
{
    for (unsigned i = 0; i < WATCHPOINT_COUNT; i++)
        if (comparators[i].word - (address & ~3U) < address % 4 + size)
            comparators[i].control = 0;
}
