// A decompressor for raw DEFLATE streams (RFC 1951), as zlib writes them.
#pragma once

#include "base/base.h"

// Fills out[0..size-1] from `stream`, which may copy from the `window_size` bytes
// before `out`. False unless the stream is valid and yields exactly `size` bytes. It
// reads and writes nothing outside those bounds, whatever the stream holds.
bool inflate(const uint8_t *stream, size_t stream_size, uint8_t *out, size_t size,
             size_t window_size);
