#include "features/semihosting/extensions_file.h"

#include "features/semihosting/file_io.h"
#include "features/semihosting/operations.h"

#define FIRST_HANDLE 3        // after the console's
#define LAST_READ_ONLY_MODE 1 // rb

static const char contents[5] = "SHFB\3"; // SYS_EXIT_EXTENDED; stdout and stderr
static struct stream {
    bool is_open;
    uint8_t position;
} streams[32];

intptr_t extensions_file_open(word_t mode)
{
    if (mode > LAST_READ_ONLY_MODE)
        return file_io_fail(FILE_IO_EACCES);
    for (size_t index = 0; index < ARRAY_SIZE(streams); index++) {
        if (!streams[index].is_open) {
            streams[index] = (struct stream){true, 0};
            return FIRST_HANDLE + index;
        }
    }
    return file_io_fail(FILE_IO_EMFILE);
}

bool extensions_file_owns_call(uint32_t operation, word_t handle)
{
    const uint32_t takes_handle =
        BIT(SYS_CLOSE) | BIT(SYS_WRITE) | BIT(SYS_READ) | BIT(SYS_SEEK) | BIT(SYS_FLEN);

    return operation <= SYS_FLEN && takes_handle & BIT(operation) &&
           handle - FIRST_HANDLE < ARRAY_SIZE(streams);
}

// Returns how many of the `size` bytes were not read.
static word_t read_stream(struct stream *stream, word_t address, word_t size)
{
    word_t count = MIN(size, sizeof contents - stream->position);

    if (file_io_store(address, contents + stream->position, count) < 0)
        return size;
    stream->position += count;
    return size - count;
}

intptr_t extensions_file_handle_call(uint32_t operation, const word_t *block)
{
    struct stream *stream = &streams[block[0] - FIRST_HANDLE];

    if (!stream->is_open || operation == SYS_WRITE) {
        file_io_fail(FILE_IO_EBADF);
        return operation == SYS_WRITE || operation == SYS_READ ? (intptr_t)block[2]
                                                               : -1;
    }
    switch (operation) {
    case SYS_READ:
        return read_stream(stream, block[1], block[2]);
    case SYS_SEEK:
        stream->position = MIN(block[1], sizeof contents);
        return 0;
    case SYS_FLEN:
        return sizeof contents;
    default:
        stream->is_open = false;
        return 0;
    }
}

void extensions_file_close_all(void)
{
    memset(streams, 0, sizeof streams);
}
