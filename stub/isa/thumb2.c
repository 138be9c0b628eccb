// The entry point for ARMv7, and its additions: Thumb-2 (A6.3), IT blocks and NEON.
// ARMv8's loads and stores are here too, for the Cortex-A53.
#include "isa/aarch32.h"

#define STATUS_MODE 0x1F
#define MODE_HYP 0x1A

// A7.7: VLD1 to VLD4 and VST1 to VST4. Bits 23..0 are the same in ARM and Thumb.
static void decode_neon_load_store(const struct decode_context *d, uint32_t bits)
{
    unsigned size = 8 * get_neon_register_count(get_bits(bits, 11, 8));
    if (get_bit(bits, 23)) { // one element for each of 1 to 4 registers
        unsigned scale = get_bits(bits, 11, 10);
        if (scale == 3) // to all lanes
            scale = MIN(get_bits(bits, 7, 6), 2);
        size = (get_bits(bits, 9, 8) + 1) << scale;
    }
    insn_set_access(d->insn, INSN_FLOAT | get_access_flag(get_bit(bits, 21)),
                    get_register_at(d, 16), size);
}

// ERET, and Thumb's SUBS PC, LR.
static void decode_eret(const struct decode_context *d, unsigned offset)
{
    bool hyp = (d->state->status & STATUS_MODE) == MODE_HYP;
    aarch32_decode_exception_return(d, hyp ? d->machine->saved_pc()
                                           : get_register(d, LR) - offset);
}

// A6.3.5. The first and last of four forms are SRS and RFE, decrementing and
// incrementing.
static void decode_multiple(const struct decode_context *d, uint32_t bits)
{
    unsigned options = get_bits(bits, 24, 20);
    if (get_bit(bits, 24) == get_bit(bits, 23))
        aarch32_decode_rfe_srs(d, options ^ MULTIPLE_BEFORE);
    else
        aarch32_decode_multiple(d, get_bits(bits, 19, 16), get_bits(bits, 15, 0),
                                options);
}

// TBB and TBH. The table need not be aligned, so it is read by bytes.
static void decode_table_branch(const struct decode_context *d, uint32_t bits)
{
    unsigned size = get_bit(bits, 4) ? 2 : 1;
    uint32_t address = get_register_at(d, 16) + get_register_at(d, 0) * size;
    insn_set_access(d->insn, INSN_LOAD, address, size);
    d->insn->flow = FLOW_INDIRECT;

    uint32_t entry = 0;
    for (unsigned i = 0; i < size; i++) { // most significant first
        unsigned offset = d->state->status & STATUS_BIG_ENDIAN ? i : size - 1 - i;
        uint32_t byte;
        if (!d->machine->read(address + offset, 1, &byte))
            return;
        entry = entry << 8 | byte;
    }
    insn_set_indirect(d->insn, 0, (d->pc + entry * 2) | 1);
}

// A6.3.6
static void decode_dual_or_exclusive(const struct decode_context *d, uint32_t bits)
{
    struct insn *insn = d->insn;
    unsigned flags = get_access_flag(get_bit(bits, 20));
    uint32_t base = get_base_register(d, get_bits(bits, 19, 16));
    uint32_t offset = get_bits(bits, 7, 0) * 4;

    if (get_bit(bits, 24) || get_bit(bits, 21)) { // LDRD, STRD
        insn_set_access(insn, flags,
                        get_bit(bits, 24) ? apply_offset(base, bits, offset) : base, 8);
    } else if (!get_bit(bits, 23)) { // LDREX, STREX
        insn_set_access(insn, flags, base + offset, 4);
        insn_set_exclusive(insn, get_bits(bits, 11, 8), get_bits(bits, 15, 12),
                           NO_REGISTER);
    } else if (get_bits(bits, 7, 5) == 0) {
        decode_table_branch(d, bits);
    } else { // exclusives of other sizes, LDA, STL
        unsigned size = BIT(get_bits(bits, 5, 4));
        insn_set_access(insn, flags, base, size);
        if (get_bit(bits, 6))
            insn_set_exclusive(insn, get_bits(bits, 3, 0), get_bits(bits, 15, 12),
                               size == 8 ? get_bits(bits, 11, 8) : NO_REGISTER);
    }
}

static uint32_t get_single_address(const struct decode_context *d, uint32_t bits)
{
    unsigned number = get_bits(bits, 19, 16);
    uint32_t base = get_base_register(d, number);
    if (number == PC || get_bit(bits, 23))
        return apply_offset(base, bits, get_bits(bits, 11, 0));
    if (!get_bit(bits, 11))
        return base + (get_register_at(d, 0) << get_bits(bits, 5, 4));
    if (!get_bit(bits, 10)) // post-indexed
        return base;
    return get_bit(bits, 9) ? base + get_bits(bits, 7, 0) : base - get_bits(bits, 7, 0);
}

// A6.3.7 to A6.3.10. A narrow load into PC is a preload hint.
static void decode_single(const struct decode_context *d, uint32_t bits)
{
    unsigned size = BIT(get_bits(bits, 22, 21));
    bool load = get_bit(bits, 20);
    bool to_pc = load && get_bits(bits, 15, 12) == PC;
    if (to_pc && size != 4)
        return;
    uint32_t address = get_single_address(d, bits);
    insn_set_access(d->insn, get_access_flag(load), address, size);
    if (to_pc)
        aarch32_decode_load_pc(d, get_bits(bits, 19, 16) == SP, address);
}

// A6.3.4, where a conditional branch would have the condition "always".
static void decode_control(const struct decode_context *d, uint32_t bits)
{
    struct insn *insn = d->insn;
    if (get_bit(bits, 26)) { // HVC, SMC, UDF
        insn->flow = FLOW_UNDEFINED;
        return;
    }
    switch (get_bits(bits, 22, 20)) {
    case 0: // MSR; bit 5 marks its banked form
    case 1:
        aarch32_decode_msr(insn, get_bit(bits, 20) || get_bit(bits, 5),
                           get_bits(bits, 11, 8));
        break;
    case 2: // CPS, or a hint if it would change nothing
        if (get_bits(bits, 10, 8))
            insn->flags |= INSN_STATUS;
        else
            aarch32_decode_hint(insn, get_bits(bits, 7, 0));
        break;
    case 3: // CLREX, barriers
        if (get_bits(bits, 7, 4) == 2)
            insn->flags |= INSN_EXCLUSIVE;
        break;
    case 4: // BXJ
        aarch32_decode_bx(d, get_bits(bits, 19, 16) == LR ? INSN_RETURN : 0,
                          get_register_at(d, 16));
        break;
    case 5:
        decode_eret(d, get_bits(bits, 7, 0));
        break;
    default: // MRS
        insn->flags |= INSN_STATUS;
    }
}

static void decode_branch_or_control(const struct decode_context *d, uint32_t bits)
{
    unsigned condition = get_bits(bits, 25, 22);
    if (get_bit(bits, 14) || get_bit(bits, 12)) {
        thumb_decode_long_branch(d);
    } else if (condition >= CONDITION_ALWAYS) {
        decode_control(d, bits);
    } else { // A8.8.18, encoding T3
        uint32_t offset = (uint32_t)get_signed_bits(bits, 26, 26) << 20 |
                          get_bit(bits, 11) << 19 | get_bit(bits, 13) << 18 |
                          get_bits(bits, 21, 16) << 12 | get_bits(bits, 10, 0) << 1;
        insn_set_condition(d->insn, condition, d->state->status);
        insn_set_branch(d->insn, 0, (d->pc + offset) | 1);
    }
}

// A6.3. Data processing never writes PC here.
static void decode_32_bit(const struct decode_context *d, uint32_t bits)
{
    switch (get_bits(bits, 28, 25)) {
    case 0x4:
        if (get_bit(bits, 22))
            decode_dual_or_exclusive(d, bits);
        else
            decode_multiple(d, bits);
        break;
    case 0x8 ... 0xB:
        if (get_bit(bits, 15))
            decode_branch_or_control(d, bits);
        break;
    case 0xC:
        if (get_bit(bits, 24) && !get_bit(bits, 20))
            decode_neon_load_store(d, bits);
        else
            decode_single(d, bits);
        break;
    case 0x6 ... 0x7:
    case 0xE ... 0xF:
        if (get_bits(bits, 25, 24) == 3) // NEON data processing
            d->insn->flags |= INSN_FLOAT;
        else
            aarch32_decode_coprocessor(d);
        break;
    default:
        break;
    }
}

// A2.5.2: an IT mask's lowest set bit marks the end of the block.
static unsigned get_it_block_length(unsigned mask)
{
    return 4 - __builtin_ctz(mask);
}

// The 16-bit instructions that are new in A6.2.5.
static void decode_16_bit(const struct decode_context *d, uint32_t bits)
{
    struct insn *insn = d->insn;
    if ((bits & 0xF500) == 0xB100) { // CBZ, CBNZ
        uint32_t offset = get_bit(bits, 9) << 6 | get_bits(bits, 7, 3) << 1;
        insn_set_conditional(insn, (get_register(d, get_bits(bits, 2, 0)) != 0) ==
                                       get_bit(bits, 11));
        insn_set_branch(insn, 0, (d->pc + offset) | 1);
    } else if ((bits & 0xFF0F) == 0xBF00) { // a hint: IT with an empty mask
        aarch32_decode_hint(insn, get_bits(bits, 7, 4));
    } else if ((bits & 0xFF00) == 0xBF00) { // IT
        insn->block = get_it_block_length(get_bits(bits, 3, 0));
    } else {
        thumb_decode(d);
    }
}

static bool decode_thumb2(struct decode_context *d)
{
    if (!thumb_fetch(d))
        return false;
    struct insn *insn = d->insn;
    if (get_bits(insn->bits, 15, 11) >= THUMB_FIRST_32_BIT_PREFIX) {
        uint32_t second;
        if (!d->machine->read(d->pc - 2, 2, &second))
            return false;
        thumb_append_halfword(d, second);
    }
    // In an IT block, CPSR holds the condition and the remaining mask.
    uint32_t status = d->state->status;
    unsigned mask = get_bits(status, 11, 10) << 2 | get_bits(status, 26, 25);
    if (mask) {
        insn_set_condition(insn, get_bits(status, 15, 12), status);
        insn->block = get_it_block_length(mask) - 1;
    }

    if (insn->length == 4)
        decode_32_bit(d, insn->bits);
    else
        decode_16_bit(d, insn->bits);
    return true;
}

static bool decode_arm(struct decode_context *d)
{
    if (!arm_fetch(d))
        return false;
    uint32_t bits = d->insn->bits;
    if ((bits & 0xFE000000) == 0xF2000000) // NEON data processing
        d->insn->flags |= INSN_FLOAT;
    else if ((bits & 0xFF100000) == 0xF4000000)
        decode_neon_load_store(d, bits);
    else if ((bits & 0x0FFFFFFF) == 0x0160006E) // ERET
        decode_eret(d, 0);
    else
        arm_decode(d);
    return true;
}

bool isa_decode_armv7(struct insn *insn, const struct cpu_state *state,
                      const struct isa_machine *machine)
{
    struct decode_context d = {insn, state, machine, 0, true};
    return state->status & STATUS_THUMB ? decode_thumb2(&d) : decode_arm(&d);
}
