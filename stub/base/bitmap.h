// An array of bits.
#pragma once

#include "base/base.h"

static inline bool bitmap_test(const uint8_t *bitmap, word_t index)
{
    return bitmap[index / 8] & BIT(index % 8);
}

// Returns true if the bit was clear.
static inline bool bitmap_set(uint8_t *bitmap, word_t index)
{
    bool was_clear = !bitmap_test(bitmap, index);

    bitmap[index / 8] |= BIT(index % 8);
    return was_clear;
}
