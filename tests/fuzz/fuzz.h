// The entry point that libFuzzer calls, and a function that splits its input.
#pragma once

#include <assert.h>
#include <stdlib.h>

#include "base/base.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

// Consumes `count` bytes of the input into `destination`, padded with zeros.
static inline void fuzz_take(const uint8_t **data, size_t *size, void *destination,
                             size_t count)
{
    size_t available = MIN(count, *size);
    memset(destination, 0, count);
    memcpy(destination, *data, available);
    *data += available;
    *size -= available;
}
