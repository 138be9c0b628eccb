// The A64 instruction set of ARMv8.0, as the Cortex-A53 has it. Section names are
// those of the ARMv8-A Architecture Reference Manual (DDI 0487), chapter C4.
#include "isa/decode.h"

#define SEMIHOST_HLT 0xF000
#define ZVA_BLOCK_SIZE 64 // the Cortex-A53's DCZID_EL0

// The register named from bit `low` upwards, where 31 reads as zero.
static word_t get_data_register(const struct cpu_state *state, uint32_t bits,
                                unsigned low)
{
    unsigned number = get_bits(bits, low + 4, low);
    return number == XZR ? 0 : state->r[number];
}

// Rn, where 31 is SP.
static word_t get_base_register(const struct cpu_state *state, uint32_t bits)
{
    return state->r[get_bits(bits, 9, 5)];
}

// PC plus the count of words in bits high..low.
static word_t get_pc_relative(const struct cpu_state *state, uint32_t bits,
                              unsigned high, unsigned low)
{
    return state->pc + (word_t)get_signed_bits(bits, high, low) * 4;
}

// "Exception generation"
static void decode_exception(struct insn *insn, uint32_t bits)
{
    unsigned op = get_bits(bits, 23, 21);
    unsigned number = get_bits(bits, 20, 5);
    if (op == 0 && get_bits(bits, 1, 0) == 1)
        insn->flow = FLOW_SUPERVISOR;
    else if (op == 1)
        insn_set_exception(insn, FLOW_BREAK, number == SEMIHOST_SHORT);
    else // HVC, SMC, HLT
        insn_set_exception(insn, FLOW_UNDEFINED, op == 2 && number == SEMIHOST_HLT);
}

// Bits 20..5 of a system instruction, which name a register or an operation.
#define SYSTEM(op0, op1, crn, crm, op2) \
    ((op0) << 14 | (op1) << 11 | (crn) << 7 | (crm) << 3 | (op2))
enum {
    WFE = SYSTEM(0, 3, 2, 0, 2),
    WFI = SYSTEM(0, 3, 2, 0, 3),
    CLREX = SYSTEM(0, 3, 3, 15, 2), // with any CRm
    ANY_CRM = SYSTEM(0, 0, 0, 15, 0),
    DC_ZVA = SYSTEM(1, 3, 7, 4, 1),
    NZCV = SYSTEM(3, 3, 4, 2, 0),
    FPCR = SYSTEM(3, 3, 4, 4, 0),
    FPSR = SYSTEM(3, 3, 4, 4, 1),
    CRN_SPECIAL =
        4, // DAIF, SPSel, CurrentEL, SPSR, ELR, the other SP, NZCV, FPCR, FPSR
};

static void decode_system(struct insn *insn, const struct cpu_state *state,
                          uint32_t bits)
{
    unsigned name = get_bits(bits, 20, 5);
    bool is_special = get_bits(bits, 15, 12) == CRN_SPECIAL;
    if (is_special || get_bits(bits, 20, 19))
        insn->flags |= INSN_SYSTEM;

    if (name == WFE || name == WFI)
        insn->flags |= INSN_WAIT;
    else if ((name | ANY_CRM) == CLREX)
        insn->flags |= INSN_EXCLUSIVE;
    else if (name == DC_ZVA)
        insn_set_access(insn, INSN_STORE,
                        get_data_register(state, bits, 0) & -ZVA_BLOCK_SIZE,
                        ZVA_BLOCK_SIZE);
    else if (name == FPCR || name == FPSR)
        insn->flags |= INSN_FLOAT;
    else if (is_special && name != NZCV)
        insn->flags |= INSN_STATUS;
}

// "Unconditional branch (register)"
static void decode_register_branch(struct insn *insn, const struct cpu_state *state,
                                   const struct isa_machine *machine, uint32_t bits)
{
    static const uint16_t flags[] = {0, INSN_CALL, INSN_RETURN}; // BR, BLR, RET
    unsigned op = get_bits(bits, 24, 21);
    if (op < ARRAY_SIZE(flags))
        insn_set_indirect(insn, flags[op], get_data_register(state, bits, 5));
    else if (op == 4) // ERET
        insn_set_indirect(insn, INSN_EXCEPTION_RETURN | INSN_STATUS,
                          machine->saved_pc());
}

// CBZ, CBNZ, TBZ and TBNZ.
static void decode_test_branch(struct insn *insn, const struct cpu_state *state,
                               uint32_t bits)
{
    bool is_bit_test = get_bit(bits, 25);
    word_t mask = get_bit(bits, 31) ? UINT64_MAX : UINT32_MAX;
    if (is_bit_test)
        mask = (word_t)1 << (get_bit(bits, 31) << 5 | get_bits(bits, 23, 19));
    insn_set_conditional(insn, ((get_data_register(state, bits, 0) & mask) != 0) ==
                                   get_bit(bits, 24));
    insn_set_branch(insn, 0, get_pc_relative(state, bits, is_bit_test ? 18 : 23, 5));
}

// "Branches, Exception Generating and System instructions"
static void decode_control(struct insn *insn, const struct cpu_state *state,
                           const struct isa_machine *machine, uint32_t bits)
{
    if (get_bits(bits, 30, 29) == 0) { // B, BL
        insn_set_branch(insn, get_bit(bits, 31) ? INSN_CALL : 0,
                        get_pc_relative(state, bits, 25, 0));
    } else if (get_bits(bits, 30, 29) == 1) {
        decode_test_branch(insn, state, bits);
    } else if (get_bits(bits, 31, 24) == 0x54) { // B.cond
        insn_set_condition(insn, get_bits(bits, 3, 0), state->status);
        insn_set_branch(insn, 0, get_pc_relative(state, bits, 23, 5));
    } else if (get_bits(bits, 31, 24) == 0xD4) {
        decode_exception(insn, bits);
    } else if (get_bits(bits, 31, 24) == 0xD5) {
        decode_system(insn, state, bits);
    } else if (get_bits(bits, 31, 24) == 0xD6) {
        decode_register_branch(insn, state, machine, bits);
    }
}

// "Load/store exclusive". With bit 23 they are LDAR and STLR, which are not.
static void decode_exclusive(struct insn *insn, const struct cpu_state *state,
                             uint32_t bits)
{
    bool pair = get_bit(bits, 21);
    insn_set_access(insn, get_access_flag(get_bit(bits, 22)),
                    get_base_register(state, bits), BIT(get_bits(bits, 31, 30) + pair));
    if (!get_bit(bits, 23))
        insn_set_exclusive(insn, get_bits(bits, 20, 16), get_bits(bits, 4, 0),
                           pair ? get_bits(bits, 14, 10) : NO_REGISTER);
}

// "Advanced SIMD load/store": LD1 to LD4 and ST1 to ST4.
static void decode_structures(struct insn *insn, const struct cpu_state *state,
                              uint32_t bits)
{
    unsigned size =
        get_neon_register_count(get_bits(bits, 15, 12)) * (get_bit(bits, 30) ? 16 : 8);
    if (get_bit(bits, 24)) { // one element for each of 1 to 4 registers
        unsigned scale = get_bits(bits, 15, 14);
        if (scale == 3) // to all lanes
            scale = get_bits(bits, 11, 10);
        else if (scale == 2)
            scale += get_bit(bits, 10);
        size = (get_bit(bits, 13) * 2 + get_bit(bits, 21) + 1) << scale;
    }
    insn_set_access(insn, get_access_flag(get_bit(bits, 22)),
                    get_base_register(state, bits), size);
}

// The size of each register in a pair or a literal load.
static unsigned get_register_size(uint32_t bits, bool is_64_bit)
{
    if (get_bit(bits, 26))
        return 4U << get_bits(bits, 31, 30);
    return is_64_bit ? 8 : 4;
}

// "Load register (literal)"
static void decode_literal(struct insn *insn, const struct cpu_state *state,
                           uint32_t bits)
{
    if (get_bits(bits, 31, 30) != 3) // PRFM
        insn_set_access(insn, INSN_LOAD, get_pc_relative(state, bits, 23, 5),
                        get_register_size(bits, get_bit(bits, 30)));
}

// "Load/store register pair"
static void decode_pair(struct insn *insn, const struct cpu_state *state, uint32_t bits)
{
    unsigned size = get_register_size(bits, get_bit(bits, 31));
    word_t address = get_base_register(state, bits);
    if (get_bits(bits, 24, 23) != 1) // not post-indexed
        address += (word_t)get_signed_bits(bits, 21, 15) * size;
    insn_set_access(insn, get_access_flag(get_bit(bits, 22)), address, 2 * size);
}

static word_t get_single_offset(const struct cpu_state *state, uint32_t bits,
                                unsigned scale)
{
    if (get_bit(bits, 24))
        return get_bits(bits, 21, 10) << scale;
    if (!get_bit(bits, 21)) // unscaled, pre-indexed or post-indexed
        return get_bits(bits, 11, 10) == 1 ? 0 : get_signed_bits(bits, 20, 12);

    word_t index = get_data_register(state, bits, 16);
    if (!get_bit(bits, 13)) // SXTW, UXTW
        index = get_bit(bits, 15) ? (word_t)(int32_t)index : (uint32_t)index;
    return get_bit(bits, 12) ? index << scale : index;
}

// "Load/store register". Bit 23 means a signed load, a Q register, or PRFM.
static void decode_single(struct insn *insn, const struct cpu_state *state,
                          uint32_t bits)
{
    unsigned scale = get_bits(bits, 31, 30);
    bool load = get_bit(bits, 22);
    if (get_bit(bits, 23)) {
        if (get_bit(bits, 26))
            scale = 4;
        else if (scale == 3)
            return;
        else
            load = true;
    }
    insn_set_access(insn, get_access_flag(load),
                    get_base_register(state, bits) +
                        get_single_offset(state, bits, scale),
                    BIT(scale));
}

// "Loads and Stores"
static void decode_load_store(struct insn *insn, const struct cpu_state *state,
                              uint32_t bits)
{
    switch (get_bits(bits, 29, 28)) {
    case 0:
        if (get_bit(bits, 26))
            decode_structures(insn, state, bits);
        else
            decode_exclusive(insn, state, bits);
        break;
    case 1:
        decode_literal(insn, state, bits);
        break;
    case 2:
        decode_pair(insn, state, bits);
        break;
    default:
        decode_single(insn, state, bits);
    }
}

bool isa_decode_a64(struct insn *insn, const struct cpu_state *state,
                    const struct isa_machine *machine)
{
    uint32_t bits;
    if (!machine->read(state->pc, 4, &bits))
        return false;
    insn_init(insn, bits, 4, state->pc + 4);

    if (get_bits(bits, 27, 26) == 3)
        insn->flags |= INSN_FLOAT;
    if (get_bit(bits, 27) && !get_bit(bits, 25))
        decode_load_store(insn, state, bits);
    else if (get_bits(bits, 28, 26) == 5)
        decode_control(insn, state, machine, bits);
    else if (get_bits(bits, 31, 16) == 0) // UDF
        insn->flow = FLOW_UNDEFINED;
    return true;
}
