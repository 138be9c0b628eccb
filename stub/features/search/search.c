// `compare-sections` and `find` on the board, so that the memory is not transferred.

#include "features/common/memory_crc.h"
#include "rsp/receiver.h"
#include "server/feature.h"
#include "target/memory.h"
#include "transport/connection.h"

#define CHUNKS_PER_KEEPALIVE 64 // 512 KiB: a fraction of a second, even uncached

static _Alignas(word_t) uint8_t buffer[2 * PACKET_MAX_SIZE];

// qCRC:ADDRESS,LENGTH    `compare-sections` sends one for each section.
static void handle_crc(struct request *request)
{
    word_t address = request_read_field(request, ',');
    word_t length = request_read_number(request);
    uint32_t crc;

    if (!validate_request(request))
        return;
    if (compute_memory_crc(address, length, &crc))
        reply_printf("C%x", crc);
    else
        reply_set_status(ERROR_ADDRESS);
}

// qSearch:memory:ADDRESS;LENGTH;PATTERN    `find`. The reply is 0, or 1,ADDRESS.
static void handle_search(struct request *request)
{
    word_t address = request_read_field(request, ';');
    word_t length = request_read_field(request, ';');
    const uint8_t *pattern = request->next;
    size_t pattern_size = request_get_remaining(request);

    request->is_malformed |= !pattern_size;
    request->next = request->end;
    if (!validate_request(request))
        return;
    for (unsigned chunk_count = 1; length >= pattern_size; chunk_count++) {
        if (chunk_count % CHUNKS_PER_KEEPALIVE == 0)
            connection_send_keepalive();
        size_t size = memory_read_ram(address, buffer, MIN(length, sizeof buffer));
        if (size < pattern_size) {
            reply_set_status(ERROR_ADDRESS);
            return;
        }
        // The next chunk overlaps this one, so that no match falls between them.
        size_t offset_count = size - pattern_size + 1;
        for (size_t offset = 0; offset < offset_count; offset++)
            if (buffer[offset] == *pattern &&
                memcmp(buffer + offset, pattern, pattern_size) == 0) {
                reply_printf("1,%w", address + offset);
                return;
            }
        address += offset_count;
        length -= offset_count;
    }
    reply_put_byte('0');
}

const struct feature search_feature = {
    .packets = (const struct packet[]){{"qCRC", handle_crc},
                                       {"qSearch:memory", handle_search},
                                       {0}},
};
