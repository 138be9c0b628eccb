// Moves VBAR again and again, once from a function that only a pointer leads to.

#include "kernel.h"

// Data with the encodings of sensitive instructions, which the stub traps.
static const volatile uint32_t decoys[] = {0xEE0C0F10, 0xE321F0D3, 0xE12FFF1E};

static void use_vectors(const uint32_t *table)
{
    MCR("c12, c0, 0", table);
    record_result(MRC("c12, c0, 0"));
    record_result(system_call(1));
}

void moved_vbar(void)
{
    void (*volatile pointer)(const uint32_t *) = use_vectors;

    record_result(MRC("c12, c0, 0"));
    for (int i = 0; i < 4; i++)
        pointer(i % 2 ? vectors : other_vectors);
    checkpoint();
    for (int i = 0; i < 3; i++)
        record_result(decoys[i]);
}
