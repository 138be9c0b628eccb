// The receiver, every packet handler and run control, on the fake target. Each line of
// the input is a packet, which gets a valid checksum. One that starts with `^` is sent
// as a CRC frame, and the bytes after a `~` are sent unframed.
// Options: -max_len=96
#include "connection.h"

static void send_line(const uint8_t *line, size_t size, char sequence_number)
{
    if (*line == '~') {
        send_pause();
        send_bytes(line + 1, size - 1);
    } else if (*line == '^') {
        send_request(line + 1, size - 1, sequence_number);
    } else {
        send_request(line, size, 0);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    begin_connection();
    for (const uint8_t *end = data + size; data < end;) {
        const uint8_t *line_end = __builtin_memchr(data, '\n', end - data) ?: end;
        send_line(data, line_end - data, (char)('A' + (end - data) % 2));
        data = line_end + 1;
    }
    end_connection();
    return 0;
}
