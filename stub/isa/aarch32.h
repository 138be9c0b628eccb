// What the ARM and Thumb decoders share. Section numbers in these files are those of
// the ARMv7-A Architecture Reference Manual (DDI 0406C), which also covers ARMv6.
#pragma once

#include "isa/decode.h"

enum {
    FP = 11,
    SP = 13,
    LR = 14,
    PC = 15,
};

#define STATUS_THUMB BIT(5)
#define STATUS_BIG_ENDIAN BIT(9)
#define STATUS_CARRY BIT(29)

// Bits 15..11 of a Thumb halfword: from this value up, it is half of a 32-bit
// instruction.
#define THUMB_FIRST_32_BIT_PREFIX 0x1D

struct decode_context {
    struct insn *insn;
    const struct cpu_state *state;
    const struct isa_machine *machine;
    uint32_t pc;         // as an operand: 8 bytes ahead in ARM state, 4 in Thumb
    bool alu_interworks; // from ARMv7, `mov pc, r0` in ARM state acts like `bx r0`
};

static inline uint32_t get_register(const struct decode_context *d, unsigned number)
{
    return number == PC ? d->pc : (uint32_t)d->state->r[number];
}

// The register whose number is the four bits from `low` upwards.
static inline uint32_t get_register_at(const struct decode_context *d, unsigned low)
{
    return get_register(d, get_bits(d->insn->bits, low + 3, low));
}

// A load's base register. PC is word-aligned for a literal, even in Thumb.
static inline uint32_t get_base_register(const struct decode_context *d,
                                         unsigned number)
{
    return number == PC ? d->pc & ~3U : (uint32_t)d->state->r[number];
}

// Bit 23 (U) is the offset's sign, in both ARM and 32-bit Thumb.
static inline uint32_t apply_offset(uint32_t base, uint32_t bits, uint32_t offset)
{
    return get_bit(bits, 23) ? base + offset : base - offset;
}

// Each fetches the instruction (for Thumb, its first halfword) and initializes d->insn.
static inline bool arm_fetch(struct decode_context *d)
{
    uint32_t address = d->state->pc;
    uint32_t bits;
    if (!d->machine->read(address, 4, &bits))
        return false;
    d->pc = address + 8;
    insn_init(d->insn, bits, 4, address + 4);
    insn_set_condition(d->insn, get_bits(bits, 31, 28), d->state->status);
    return true;
}

static inline bool thumb_fetch(struct decode_context *d)
{
    uint32_t address = d->state->pc;
    uint32_t bits;
    if (!d->machine->read(address, 2, &bits))
        return false;
    d->pc = address + 4;
    insn_init(d->insn, bits, 2, (address + 2) | 1);
    return true;
}

// aarch32.c: the operations that have both an ARM and a Thumb encoding.
void aarch32_decode_bx(const struct decode_context *d, unsigned flags,
                       uint32_t destination);
void aarch32_decode_exception_return(const struct decode_context *d, uint32_t address);
void aarch32_decode_load_pc(const struct decode_context *d, bool is_return,
                            uint32_t address);
void aarch32_decode_multiple(const struct decode_context *d, unsigned base,
                             unsigned list, unsigned options);
void aarch32_decode_rfe_srs(const struct decode_context *d, unsigned options);
void aarch32_decode_coprocessor(const struct decode_context *d);

// `options`: bits 24..20 of an ARM LDM or STM.
enum {
    MULTIPLE_LOAD = BIT(0),
    MULTIPLE_S_BIT = BIT(2), // User mode's registers, or an exception return
    MULTIPLE_UP = BIT(3),
    MULTIPLE_BEFORE = BIT(4),
};

// MSR's field mask (fsxc) and R bit. The f and s fields hold only flags.
static inline void aarch32_decode_msr(struct insn *insn, bool spsr, unsigned mask)
{
    if (spsr || get_bits(mask, 1, 0))
        insn->flags |= INSN_STATUS;
}

static inline void aarch32_decode_hint(struct insn *insn, unsigned number)
{
    enum {
        WFE = 2,
        WFI = 3,
    };
    if (number == WFE || number == WFI)
        insn->flags |= INSN_WAIT;
}

void arm_decode(const struct decode_context *d);   // arm.c
void thumb_decode(const struct decode_context *d); // thumb.c: the 16-bit instructions

// thumb.c: makes the instruction 32 bits long, with `second` as its low half.
void thumb_append_halfword(const struct decode_context *d, uint32_t second);
// thumb.c: a 32-bit B, BL or BLX.
void thumb_decode_long_branch(const struct decode_context *d);
// thumb.c: for a core without Thumb-2, the instruction that thumb_fetch began.
void thumb_decode_armv6(const struct decode_context *d);
