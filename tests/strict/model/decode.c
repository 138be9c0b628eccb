#include "decode.h"

static enum operation classify_cache_operation(uint32_t key)
{
    switch (key) {
    case CP15(0, 7, 0, 4):
        return OP_WFI;
    case CP15(0, 7, 5, 4):
        return OP_ISB;
    case CP15(0, 7, 10, 4):
        return OP_DSB;
    case CP15(0, 7, 10, 5):
        return OP_DMB;
    case KEY_PAR:
        return OP_WRITE_REGISTER;
    case CP15(0, 7, 1, 6):
    case CP15(0, 7, 5, 6):
    case CP15(0, 7, 5, 7):
        return OP_BRANCH_PREDICTOR;
    default:
        break;
    }
    switch (KEY_CRM(key)) {
    case 1:
    case 5:
        return OP_INSTRUCTION_CACHE;
    case 8:
        return OP_TRANSLATE;
    case 6:
    case 7: // both caches, on the ARM1176
    case 10:
    case 11:
    case 14:
        return OP_DATA_CACHE;
    default:
        return OP_OTHER;
    }
}

static struct decoded decode_system(uint32_t key, bool is_read, unsigned general)
{
    struct decoded decoded = {OP_WRITE_REGISTER, key, general, CONDITION_ALWAYS};

    if (is_read)
        decoded.operation = OP_READ_REGISTER;
    else if (key >> 16 == 15 && KEY_CRN(key) == 7)
        decoded.operation = classify_cache_operation(key);
    else if (key >> 16 == 15 && KEY_CRN(key) == 8)
        decoded.operation = OP_TLB;
    return decoded;
}

static struct decoded decode_plain(enum operation operation)
{
    return (struct decoded){.operation = operation, .condition = CONDITION_ALWAYS};
}

// These two are numbered alike in all three instruction sets.
static struct decoded decode_hint(unsigned number)
{
    static const enum operation hints[8] = {[2] = OP_WFE, OP_WFI, OP_SEV};

    return decode_plain(number < G_N_ELEMENTS(hints) ? hints[number] : OP_OTHER);
}

static struct decoded decode_barrier(unsigned number)
{
    static const enum operation barriers[16] = {[4] = OP_DSB, OP_DMB, OP_ISB};

    return decode_plain(barriers[number]);
}

// The key that AArch64 gives to the register of an MCRR or MRRC.
static uint32_t get_wide_register_key(unsigned op1, unsigned crm)
{
    static const uint32_t tables[16] = {[0] = CP15(0, 2, 0, 0),
                                        [1] = CP15(0, 2, 0, 1),
                                        [4] = CP15(4, 2, 0, 0),
                                        [6] = CP15(4, 2, 1, 0)};
    static const uint32_t timers[16] = {[2] = CP15(0, 14, 2, 2),
                                        [3] = CP15(0, 14, 3, 2),
                                        [4] = CP15(4, 14, 0, 3),
                                        [6] = CP15(4, 14, 2, 2)};

    return crm == 2 ? tables[op1] : crm == 14 ? timers[op1] : KEY_PAR;
}

// A32 and T32 agree on the low 28 bits of a coprocessor instruction.
static struct decoded decode_coprocessor(uint32_t bits)
{
    unsigned coprocessor = get_bits(bits, 11, 8), general = get_bits(bits, 15, 12);
    bool is_read = bits & BIT(20);

    if (get_bits(bits, 27, 26) != 3 || get_bits(bits, 25, 24) == 3)
        return decode_plain(OP_OTHER);
    if (coprocessor == 10 || coprocessor == 11)
        return decode_plain(OP_FLOATING_POINT);
    if (get_bits(bits, 27, 24) == 0xE && bits & BIT(4))
        return decode_system(SYSTEM_KEY(coprocessor, get_bits(bits, 23, 21),
                                        get_bits(bits, 19, 16), get_bits(bits, 3, 0),
                                        get_bits(bits, 7, 5)),
                             is_read, general);
    if (get_bits(bits, 27, 21) == 0x62 && coprocessor == 15 && is_cortex())
        return decode_system(
            get_wide_register_key(get_bits(bits, 7, 4), get_bits(bits, 3, 0)), is_read,
            general);
    return decode_plain(OP_OTHER);
}

static struct decoded decode_a32(uint32_t bits)
{
    struct decoded decoded = decode_coprocessor(bits);

    if ((bits & 0xFFFFFF00) == 0xF57FF000)
        return decode_barrier(get_bits(bits, 7, 4));
    if (bits >> 28 == 0xF)
        return decode_plain((bits & 0xFFF1FE20) == 0xF1000000 ? OP_SET_MODE : OP_OTHER);
    // The ARM1176 has the hints' encodings, but runs them as NOPs.
    if ((bits & 0x0FFFFF00) == 0x0320F000)
        decoded = decode_hint(is_cortex() ? get_bits(bits, 7, 0) : 0);
    else if ((bits & 0x0DF1F000) == 0x0121F000)
        decoded = decode_plain(OP_SET_MODE);
    else if ((bits & 0x0FFFFFFF) == 0x01B0F00E)
        decoded = decode_plain(OP_EXCEPTION_RETURN);
    decoded.condition = bits >> 28;
    return decoded;
}

static struct decoded decode_thumb(uint32_t bits, unsigned size)
{
    if (size == 2)
        return decode_hint((bits & 0xFF0F) == 0xBF00 ? get_bits(bits, 7, 4) : 0);
    bits = bits << 16 | bits >> 16;
    if ((bits & 0xFFFFFF00) == 0xF3BF8F00)
        return decode_barrier(get_bits(bits, 7, 4));
    if ((bits & 0xFFFFFF00) == 0xF3AF8000)
        return decode_hint(get_bits(bits, 7, 0));
    if ((bits & 0xFFFFF800) == 0xF3AF8000 || (bits & 0xFFF0F1FF) == 0xF3808100)
        return decode_plain(OP_SET_MODE);
    return bits >> 28 == 0xE ? decode_coprocessor(bits) : decode_plain(OP_OTHER);
}

static struct decoded decode_a64(uint32_t bits)
{
    unsigned op0 = get_bits(bits, 20, 19), op1 = get_bits(bits, 18, 16);

    if (get_bits(bits, 27, 26) == 3)
        return decode_plain(OP_FLOATING_POINT);
    if ((bits & 0xFFFFF01F) == 0xD503201F)
        return decode_hint(get_bits(bits, 11, 5));
    if ((bits & 0xFFFFF01F) == 0xD503301F)
        return decode_barrier(get_bits(bits, 7, 5));
    if ((bits & 0xFFFFF0FF) == 0xD50040BF) // MSR SPSel
        return decode_plain(OP_SET_MODE);
    if (bits >> 22 != 0x354 || op0 == 0)
        return decode_plain(OP_OTHER);
    return decode_system(SYSTEM_KEY(op0 == 2 ? 14 : 15, op1 == 3 ? 0 : op1,
                                    get_bits(bits, 15, 12), get_bits(bits, 11, 8),
                                    get_bits(bits, 7, 5)),
                         bits & BIT(21), get_bits(bits, 4, 0));
}

struct decoded decode_instruction(uint32_t bits, unsigned size, bool is_thumb)
{
    if (is_aarch64())
        return decode_a64(bits);
    return is_thumb ? decode_thumb(bits, size) : decode_a32(bits);
}

bool decode_passes_condition(unsigned condition, uint32_t status)
{
    bool n = status & BIT(31), z = status & BIT(30);
    bool c = status & BIT(29), v = status & BIT(28);
    const bool tests[] = {z, c, n, v, c && !z, n == v, n == v && !z, true};

    return tests[condition / 2] != condition % 2;
}
