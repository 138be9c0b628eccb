// The decompressor stays within its buffers, and agrees with zlib on every stream
// that zlib accepts.
// Links: -lz
// Options: -max_len=64
#define inflate stub_inflate                // zlib has the name too
#include "features/proxy_packets/inflate.c" // NOLINT(bugprone-suspicious-include)
#undef inflate

#define ZLIB_CONST
#include <zlib.h>

#include "fuzz.h"

#define MAX_OUTPUT_SIZE 2048

static const uint8_t window[256] = "the bytes before the output";

// Returns the size of zlib's output, or -1 if it rejects the stream.
static long inflate_with_zlib(const uint8_t *stream, size_t size, uint8_t *output,
                              size_t window_size)
{
    static z_stream z;
    assert((z.state ? inflateReset(&z) : inflateInit2(&z, -MAX_WBITS)) == Z_OK);
    assert(inflateSetDictionary(&z, window, window_size) == Z_OK);
    z.next_in = stream;
    z.avail_in = size;
    z.next_out = output;
    z.avail_out = MAX_OUTPUT_SIZE;
    return inflate(&z, Z_FINISH) == Z_STREAM_END ? MAX_OUTPUT_SIZE - (long)z.avail_out
                                                 : -1;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct {
        uint8_t window_size, capacity;
    } header;
    fuzz_take(&data, &size, &header, sizeof header);

    uint8_t expected[MAX_OUTPUT_SIZE];
    long length = inflate_with_zlib(data, size, expected, header.window_size);
    size_t capacity = header.capacity || length < 0 ? header.capacity : (size_t)length;
    uint8_t *buffer = malloc(header.window_size + capacity); // exact, for ASan
    uint8_t *output = buffer + header.window_size;
    memcpy(buffer, window, header.window_size);

    bool is_valid = stub_inflate(data, size, output, capacity, header.window_size);
    assert(memcmp(buffer, window, header.window_size) == 0);
    if (length >= 0)
        assert(is_valid == (capacity == (size_t)length) &&
               (!is_valid || memcmp(output, expected, capacity) == 0));
    free(buffer);
    return 0;
}
