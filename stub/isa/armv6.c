// The entry point for ARMv6. thumb2.c has the one for ARMv7.

#include "isa/aarch32.h"

bool isa_decode_armv6(struct insn *insn, const struct cpu_state *state,
                      const struct isa_machine *machine)
{
    struct decode_context d = {insn, state, machine, 0, false};
    if (state->status & STATUS_THUMB) {
        if (!thumb_fetch(&d))
            return false;
        thumb_decode_armv6(&d);
    } else {
        if (!arm_fetch(&d))
            return false;
        arm_decode(&d);
    }
    return true;
}
