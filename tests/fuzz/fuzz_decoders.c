// Any instruction in any state satisfies the invariants in isa.h.
// Links: stub/isa/*.c
// Options: -max_len=48
#include "fuzz.h"
#include "isa/isa.h"

#define THUMB BIT(5)
#define IT_STATE 0x0600FC00

static struct {
    uint8_t code[4];
    uint32_t status;
    uint64_t pc, fill[2];
    uint32_t other_status;
    uint8_t decoder;
} input;

static struct cpu_state state;

static bool read_ram(word_t address, unsigned size, uint32_t *value)
{
    assert((size == 1 || size == 2 || size == 4) && address % size == 0);
    *value = 0;
    if (address - state.pc <= sizeof input.code - size)
        memcpy(value, &input.code[address - state.pc], size);
    else if (address % 3 == 0)
        return false;
    else
        memcpy(value, &input.fill[0], size);
    return true;
}

static word_t get_saved_value(void)
{
    return (uint32_t)input.fill[1] & ~3U;
}

static word_t get_banked_sp(unsigned mode)
{
    assert(mode < 32);
    return get_saved_value();
}

static bool decode(struct insn *insn, uint64_t fill, uint32_t status)
{
    static isa_decoder *const decoders[] = {isa_decode_armv6, isa_decode_armv7,
                                            isa_decode_a64};
    static const struct isa_machine machine = {read_ram, get_saved_value,
                                               get_saved_value, get_banked_sp};
    isa_decoder *decoder = decoders[input.decoder % ARRAY_SIZE(decoders)];
    bool a64 = decoder == isa_decode_a64;
    bool thumb = !a64 && (status & THUMB);
    word_t mask = a64 ? UINT64_MAX : UINT32_MAX;

    for (size_t i = 0; i < ARRAY_SIZE(state.r); i++)
        state.r[i] = fill * (i + 1) & mask;
    state.pc = input.pc & mask & (thumb ? ~1ULL : ~3ULL);
    state.status = status;
    if (!decoder(insn, &state, &machine))
        return false;

    assert(insn->length == 4 || (thumb && insn->length == 2));
    assert((insn->next | insn->target | insn->address) <= mask);
    assert(a64 || insn->next % 4 != 2);
    assert(!insn->size || (insn->flags & (INSN_LOAD | INSN_STORE)));
    bool skipped = insn->flags & INSN_SKIPPED;
    assert(!skipped || (!insn->size && (insn->flags & INSN_CONDITIONAL)));
    if (skipped || (insn->flow != FLOW_BRANCH && insn->flow != FLOW_INDIRECT))
        assert(insn->next == ((state.pc + insn->length + thumb) & mask));
    else if (insn->flow == FLOW_BRANCH)
        assert(insn->next == insn->target);
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_take(&data, &size, &input, sizeof input);
    uint32_t decoding_bits = THUMB | IT_STATE;
    struct insn a;
    struct insn b;
    if (decode(&a, input.fill[0], input.status) &&
        decode(&b, input.fill[1],
               (input.status & decoding_bits) |
                   (input.other_status & ~decoding_bits))) {
        assert(a.flow == b.flow && a.target == b.target && a.length == b.length);
        assert((a.flags | INSN_SKIPPED) == (b.flags | INSN_SKIPPED));
    }
    return 0;
}
