#include "arch/arm1176/debug_match.h"

#include "arch/arm1176/context.h"
#include "arch/arm1176/debug.h"
#include "arch/arm32/coprocessor.h"

#define CONTROL_WORLD(control) get_bits(control, 15, 14)
#define WORLD_NON_SECURE 1
#define CONTROL_LINK_TARGET(control) get_bits(control, 19, 16)
#define BCR_MEANING (CONTROL_LINKED | BCR_CONTEXT_ID | BCR_MISMATCH)
#define FIRST_CONTEXT_BREAKPOINT 4 // table 13-10
#define SDER_USER_DEBUG BIT(0)

// VCR's bit for a vector is its index. Catches of the two abort vectors are ignored in
// Monitor debug-mode (13.8.4), and reset's does not move with VBAR (table 13-7).
#define VCR_RESET BIT(0)
#define VCR_RELATIVE_TO_BASE                                                 \
    (BIT(VECTOR_UNDEFINED / 4) | BIT(VECTOR_SVC / 4) | BIT(VECTOR_IRQ / 4) | \
     BIT(VECTOR_FIQ / 4))

static bool is_monitor_mode_on(void)
{
    return debug_get_shadow(DEBUG_DSCR) & DSCR_MONITOR;
}

// Table 13-21, for the Secure world.
static bool are_events_enabled(word_t status)
{
    return is_monitor_mode_on() &&
           (!(debug_read(DEBUG_DSCR) & DSCR_SPIDEN_LOW) ||
            (is_unprivileged(status) && debug_read(DEBUG_SDER) & SDER_USER_DEBUG));
}

static word_t get_modified_address(word_t address)
{
    return address < FCSE_RANGE ? address | debug_read(DEBUG_FCSE_PID) : address;
}

static bool matches_context_id(unsigned number)
{
    return number >= FIRST_CONTEXT_BREAKPOINT &&
           debug_get_shadow(DEBUG_BVR0 + number) == debug_read(DEBUG_CONTEXTIDR);
}

// The conditions that BCR and WCR share: enable, privilege, world and link.
static bool matches_conditions(uint32_t control, word_t status)
{
    unsigned target = CONTROL_LINK_TARGET(control);

    if (!(control & CONTROL_ENABLE) || CONTROL_WORLD(control) == WORLD_NON_SECURE ||
        !(control & (is_unprivileged(status) ? CONTROL_USER : CONTROL_PRIVILEGED)))
        return false;
    if (!(control & CONTROL_LINKED))
        return true;
    return target < BREAKPOINT_COUNT && matches_context_id(target) &&
           (debug_get_shadow(DEBUG_BCR0 + target) & (BCR_MEANING | CONTROL_ENABLE)) ==
               (BCR_CONTEXT_ID | CONTROL_LINKED | CONTROL_ENABLE);
}

static bool matches_byte(uint32_t value, uint32_t control, word_t address)
{
    return value / 4 == address / 4 && control & BIT(CONTROL_BYTES_SHIFT + address % 4);
}

static bool matches_breakpoint(unsigned number, word_t address)
{
    uint32_t control = debug_get_shadow(DEBUG_BCR0 + number);
    bool is_equal =
        matches_byte(debug_get_shadow(DEBUG_BVR0 + number), control, address);

    if (!matches_conditions(control, cpu->status))
        return false;
    if (control & BCR_MISMATCH)
        return is_unprivileged(cpu->status) && !is_equal;
    if (control & BCR_CONTEXT_ID && number >= FIRST_CONTEXT_BREAKPOINT)
        return is_unprivileged(cpu->status) && !(control & CONTROL_LINKED) &&
               matches_context_id(number);
    return is_equal;
}

static bool matches_vector_catch(word_t vector_base)
{
    uint32_t vcr = debug_get_shadow(DEBUG_VCR);
    word_t offset = cpu->pc - vector_base;

    if (vcr & VCR_RESET &&
        cpu->pc == (vector_base == HIGH_VECTOR_BASE ? HIGH_VECTOR_BASE : 0))
        return true;
    return offset <= VECTOR_FIQ && offset % 4 == 0 &&
           vcr & VCR_RELATIVE_TO_BASE & BIT(offset / 4);
}

bool debug_catches_vectors(void)
{
    return is_monitor_mode_on() &&
           debug_get_shadow(DEBUG_VCR) & (VCR_RESET | VCR_RELATIVE_TO_BASE);
}

bool debug_match_fetch(word_t vector_base)
{
    enum debug_entry entry = DEBUG_ENTRY_NONE;

    if (!are_events_enabled(cpu->status))
        return false;
    if (matches_vector_catch(vector_base))
        entry = DEBUG_ENTRY_VECTOR_CATCH;
    for (unsigned number = 0; number < BREAKPOINT_COUNT; number++)
        if (matches_breakpoint(number, get_modified_address(cpu->pc)))
            entry = DEBUG_ENTRY_BREAKPOINT;
    if (!debug_claim_abort(entry, false))
        return false;
    debug_write(DEBUG_IFSR, FSR_DEBUG_EVENT);
    return true;
}

static bool matches_watchpoint(const struct insn *insn, word_t address, word_t status)
{
    uint32_t directions = (insn->flags & INSN_LOAD ? WCR_LOAD : 0) |
                          (insn->flags & INSN_STORE ? WCR_STORE : 0);

    for (unsigned number = 0; number < WATCHPOINT_COUNT; number++) {
        uint32_t control = debug_get_shadow(DEBUG_WCR0 + number);
        if (control & directions && matches_conditions(control, status) &&
            matches_byte(debug_get_shadow(DEBUG_WVR0 + number), control, address))
            return true;
    }
    return false;
}

bool debug_match_access(const struct insn *insn, word_t pc, word_t status)
{
    if (!are_events_enabled(status))
        return false;
    word_t first = get_modified_address(insn->address);
    for (word_t address = first; address != first + insn->size; address++) {
        if (!matches_watchpoint(insn, address, status))
            continue;
        debug_write(DEBUG_DFSR,
                    FSR_DEBUG_EVENT | (insn->flags & INSN_STORE ? FSR_WRITE : 0));
        debug_write(DEBUG_FAR, MAX(first, address & ~3U));
        debug_set_shadow(DEBUG_WFAR, pc + (status & CPSR_T ? 4 : 8)); // 13.3.5
        return debug_claim_abort(DEBUG_ENTRY_WATCHPOINT, true);
    }
    return false;
}
