// A range of addresses. It is empty if `size` is 0.
#pragma once

#include "base/base.h"

struct range {
    word_t start, size;
};

static inline bool range_contains(struct range range, word_t address)
{
    return address - range.start < range.size;
}
