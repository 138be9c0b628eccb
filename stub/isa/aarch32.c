// The behaviour that ARM and Thumb instructions have in common.
#include "isa/aarch32.h"

static uint32_t make_code_address(uint32_t address, bool thumb)
{
    return thumb ? address | 1 : address & ~3U;
}

// BX: bit 0 of `destination` selects the instruction set.
void aarch32_decode_bx(const struct decode_context *d, unsigned flags,
                       uint32_t destination)
{
    insn_set_indirect(d->insn, flags, make_code_address(destination, destination & 1));
}

// The restored `status` selects the instruction set.
static void set_exception_return(const struct decode_context *d, uint32_t address,
                                 uint32_t status)
{
    insn_set_indirect(d->insn, INSN_EXCEPTION_RETURN | INSN_STATUS,
                      make_code_address(address, status & STATUS_THUMB));
}

void aarch32_decode_exception_return(const struct decode_context *d, uint32_t address)
{
    set_exception_return(d, address, d->machine->saved_status());
}

// Reads a word that is loaded into PC or CPSR, and sets the flow even on failure.
// An unaligned address either faults or, on ARMv6, loses its low bits.
static bool read_word(const struct decode_context *d, unsigned flags, uint32_t address,
                      uint32_t *value)
{
    insn_set_indirect(d->insn, flags, d->insn->next);
    if (!d->machine->read(address & ~3U, 4, value))
        return false;
    if (d->state->status & STATUS_BIG_ENDIAN)
        *value = __builtin_bswap32(*value);
    return true;
}

void aarch32_decode_load_pc(const struct decode_context *d, bool is_return,
                            uint32_t address)
{
    uint32_t value;
    if (read_word(d, is_return ? INSN_RETURN : 0, address, &value))
        aarch32_decode_bx(d, 0, value);
}

// The lowest address of a block of `size` bytes above or below `base`.
static uint32_t get_block_start(uint32_t base, uint32_t size, unsigned options)
{
    uint32_t before = options & MULTIPLE_BEFORE ? 4 : 0;
    return options & MULTIPLE_UP ? base + before : base - size + 4 - before;
}

// LDM, STM, PUSH and POP. PC, if listed, is the highest word.
void aarch32_decode_multiple(const struct decode_context *d, unsigned base,
                             unsigned list, unsigned options)
{
    uint32_t size = 0;
    for (unsigned remaining = list; remaining; remaining &= remaining - 1)
        size += 4;
    uint32_t address = get_block_start(get_register(d, base), size, options);
    insn_set_access(d->insn, get_access_flag(options & MULTIPLE_LOAD), address, size);
    if (options & MULTIPLE_S_BIT)
        d->insn->flags |= INSN_STATUS;
    if (!(options & MULTIPLE_LOAD) || !get_bit(list, PC))
        return;

    uint32_t last = address + size - 4;
    uint32_t value;
    if (!(options & MULTIPLE_S_BIT))
        aarch32_decode_load_pc(d, base == SP || (base == FP && get_bit(list, SP)),
                               last);
    else if (read_word(d, INSN_EXCEPTION_RETURN, last, &value))
        aarch32_decode_exception_return(d, value);
}

// RFE loads, and SRS stores, a return address with its status above it.
void aarch32_decode_rfe_srs(const struct decode_context *d, unsigned options)
{
    struct insn *insn = d->insn;
    if (!(options & MULTIPLE_LOAD)) {
        uint32_t sp = d->machine->banked_sp(get_bits(insn->bits, 4, 0));
        insn_set_access(insn, INSN_STORE | INSN_STATUS, get_block_start(sp, 8, options),
                        8);
        return;
    }
    uint32_t address = get_block_start(get_register_at(d, 16), 8, options);
    uint32_t pc;
    uint32_t status;
    insn_set_access(insn, INSN_LOAD | INSN_STATUS, address, 8);
    if (read_word(d, INSN_EXCEPTION_RETURN, address, &pc) &&
        read_word(d, 0, address + 4, &status))
        set_exception_return(d, pc, status);
}

// LDC and STC, which for VFP are VLDR, VSTR, VLDM and VSTM (A7.6).
static void decode_coprocessor_load_store(const struct decode_context *d, bool vfp)
{
    uint32_t bits = d->insn->bits;
    uint32_t offset = get_bits(bits, 7, 0) * 4;
    uint32_t address = get_base_register(d, get_bits(bits, 19, 16));
    if (get_bit(bits, 24))
        address = apply_offset(address, bits, offset);

    uint32_t unit = vfp && get_bit(bits, 8) ? 8 : 4;
    bool multiple = vfp && (!get_bit(bits, 24) || get_bit(bits, 21));
    insn_set_access(d->insn, get_access_flag(get_bit(bits, 20)), address,
                    multiple ? offset & -unit : unit);
}

// A5.6 and A6.3.18: bits 27..0 mean the same in both instruction sets.
void aarch32_decode_coprocessor(const struct decode_context *d)
{
    enum {
        CP10_CP11 = 5,
        CP14_CP15 = 7,
        WAIT_MASK = 0x0FFF0FFF,
        WAIT_FOR_INTERRUPT = 0x0E070F90, // mcr p15, 0, Rd, c7, c0, 4
    };
    struct insn *insn = d->insn;
    uint32_t bits = insn->bits;
    unsigned pair = get_bits(bits, 11, 9);

    if (pair == CP10_CP11)
        insn->flags |= INSN_FLOAT;
    if (pair == CP14_CP15)
        insn->flags |= INSN_SYSTEM;
    if ((bits & WAIT_MASK) == WAIT_FOR_INTERRUPT)
        insn->flags |= INSN_WAIT;
    if (!get_bit(bits, 25) && (bits & (BIT(24) | BIT(23) | BIT(21))))
        decode_coprocessor_load_store(d, pair == CP10_CP11);
}
