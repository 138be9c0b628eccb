// The Thumb instructions of ARMv6 (A6.2): the 16-bit ones, BL and BLX.
#include "isa/aarch32.h"

#define SEMIHOST_HLT 0x3C

// Bits 15..11 of the halves of BL and BLX.
enum {
    BLX_SUFFIX = 0x1D,
    BL_SUFFIX = 0x1F,
};

static uint32_t get_low_register(const struct decode_context *d, uint32_t bits,
                                 unsigned low)
{
    return d->state->r[get_bits(bits, low + 2, low)];
}

// A6.2.3: ADD, CMP, MOV, BX and BLX on any register. Only the last two leave Thumb.
static void decode_special_data(const struct decode_context *d, uint32_t bits)
{
    enum {
        ADD,
        CMP,
        MOV,
        EXCHANGE,
    };
    unsigned op = get_bits(bits, 9, 8);
    uint32_t value = get_register_at(d, 3);
    unsigned flags = get_bits(bits, 6, 3) == LR ? INSN_RETURN : 0;
    bool to_pc = get_bit(bits, 7) && get_bits(bits, 2, 0) == 7;

    if (op == EXCHANGE)
        aarch32_decode_bx(d, get_bit(bits, 7) ? INSN_CALL : flags, value);
    else if (op == MOV && to_pc)
        insn_set_indirect(d->insn, flags, value | 1);
    else if (op == ADD && to_pc)
        insn_set_indirect(d->insn, 0, (d->pc + value) | 1);
}

// A6.2.4: STR, STRH, STRB, LDRSB, LDR, LDRH, LDRB and LDRSH at the sum of two
// registers.
static void decode_register_offset(const struct decode_context *d, uint32_t bits)
{
    static const uint8_t sizes[] = {4, 2, 1, 1, 4, 2, 1, 2};
    unsigned op = get_bits(bits, 11, 9);
    insn_set_access(d->insn, get_access_flag(op >= 3),
                    get_low_register(d, bits, 3) + get_low_register(d, bits, 6),
                    sizes[op]);
}

static void decode_immediate_offset(const struct decode_context *d, uint32_t bits,
                                    unsigned size)
{
    insn_set_access(d->insn, get_access_flag(get_bit(bits, 11)),
                    get_low_register(d, bits, 3) + get_bits(bits, 10, 6) * size, size);
}

static void decode_sp_or_pc_offset(const struct decode_context *d, uint32_t bits,
                                   unsigned base)
{
    insn_set_access(d->insn, get_access_flag(get_bit(bits, 11)),
                    get_base_register(d, base) + get_bits(bits, 7, 0) * 4, 4);
}

// A6.2.5
static void decode_miscellaneous(const struct decode_context *d, uint32_t bits)
{
    struct insn *insn = d->insn;
    unsigned low = get_bits(bits, 7, 0);
    switch (get_bits(bits, 11, 8)) {
    case 0x4: // PUSH
    case 0x5:
        aarch32_decode_multiple(d, SP, low | get_bit(bits, 8) << LR, MULTIPLE_BEFORE);
        break;
    case 0xC: // POP
    case 0xD:
        aarch32_decode_multiple(d, SP, low | get_bit(bits, 8) << PC,
                                MULTIPLE_UP | MULTIPLE_LOAD);
        break;
    case 0x6: // SETEND, CPS
        insn->flags |= INSN_STATUS;
        break;
    case 0xA: // HLT, which ignores an IT block's condition. Undefined before ARMv8.
        if (get_bits(bits, 7, 6) == 2) {
            insn->flags = 0;
            insn_set_exception(insn, FLOW_UNDEFINED,
                               get_bits(bits, 5, 0) == SEMIHOST_HLT);
        }
        break;
    case 0xE: // BKPT, which ignores an IT block's condition
        insn->flags = 0;
        insn_set_exception(insn, FLOW_BREAK, low == SEMIHOST_SHORT);
        break;
    default:
        break;
    }
}

// A6.2.6. Conditions 14 and 15 encode UDF and SVC.
static void decode_conditional_branch(const struct decode_context *d, uint32_t bits)
{
    struct insn *insn = d->insn;
    unsigned condition = get_bits(bits, 11, 8);
    if (condition > CONDITION_ALWAYS) {
        insn_set_exception(insn, FLOW_SUPERVISOR,
                           get_bits(bits, 7, 0) == SEMIHOST_SHORT);
    } else if (condition == CONDITION_ALWAYS) {
        insn->flow = FLOW_UNDEFINED;
    } else {
        insn_set_condition(insn, condition, d->state->status);
        insn_set_branch(insn, 0, d->pc + get_signed_bits(bits, 7, 0) * 2 + 1);
    }
}

void thumb_decode(const struct decode_context *d)
{
    uint32_t bits = d->insn->bits;
    switch (get_bits(bits, 15, 12)) {
    case 0x4:
        if (get_bit(bits, 11))
            decode_sp_or_pc_offset(d, bits, PC);
        else if (get_bit(bits, 10))
            decode_special_data(d, bits);
        break;
    case 0x5:
        decode_register_offset(d, bits);
        break;
    case 0x6:
        decode_immediate_offset(d, bits, 4);
        break;
    case 0x7:
        decode_immediate_offset(d, bits, 1);
        break;
    case 0x8:
        decode_immediate_offset(d, bits, 2);
        break;
    case 0x9:
        decode_sp_or_pc_offset(d, bits, SP);
        break;
    case 0xB:
        decode_miscellaneous(d, bits);
        break;
    case 0xC: // STM, LDM
        aarch32_decode_multiple(d, get_bits(bits, 10, 8), get_bits(bits, 7, 0),
                                MULTIPLE_UP | (get_bit(bits, 11) ? MULTIPLE_LOAD : 0));
        break;
    case 0xD:
        decode_conditional_branch(d, bits);
        break;
    case 0xE: // B
        insn_set_branch(d->insn, 0, d->pc + get_signed_bits(bits, 10, 0) * 2 + 1);
        break;
    default:
        break;
    }
}

void thumb_append_halfword(const struct decode_context *d, uint32_t second)
{
    insn_init(d->insn, d->insn->bits << 16 | second, 4, d->pc | 1);
}

// A8.8.25. J1 and J2 (bits 13 and 11) are always set before Thumb-2, where clearing
// them flips the two bits below the sign.
void thumb_decode_long_branch(const struct decode_context *d)
{
    uint32_t bits = d->insn->bits;
    uint32_t offset = (uint32_t)get_signed_bits(bits, 26, 16) << 12;
    offset ^= !get_bit(bits, 13) << 23 | !get_bit(bits, 11) << 22;
    uint32_t target = d->pc + offset + get_bits(bits, 10, 0) * 2;
    insn_set_branch(d->insn, get_bit(bits, 14) ? INSN_CALL : 0,
                    get_bit(bits, 12) ? target | 1 : target & ~3U);
}

static bool is_suffix(uint32_t half)
{
    return get_bits(half, 15, 11) == BL_SUFFIX || get_bits(half, 15, 11) == BLX_SUFFIX;
}

// To an ARMv6 core BL is two instructions: the prefix leaves part of the sum in LR.
// An interrupt can come between them, so execution can resume at a suffix.
void thumb_decode_armv6(const struct decode_context *d)
{
    uint32_t bits = d->insn->bits;
    uint32_t second;
    if (get_bits(bits, 15, 11) < THUMB_FIRST_32_BIT_PREFIX) {
        thumb_decode(d);
    } else if (is_suffix(bits)) {
        uint32_t sum = get_register(d, LR) + get_bits(bits, 10, 0) * 2;
        aarch32_decode_bx(d, INSN_CALL, (sum & ~1U) | get_bit(bits, 12));
    } else if (d->machine->read(d->pc - 2, 2, &second) && is_suffix(second)) {
        thumb_append_halfword(d, second);
        thumb_decode_long_branch(d);
    }
}
