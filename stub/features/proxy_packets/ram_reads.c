#include "features/proxy_packets/ram_reads.h"

#include "features/proxy_packets/stop_snapshot.h"
#include "rsp/receiver.h"
#include "rsp/reply.h"
#include "target/memory.h"

#define RECORD_HEADER_SIZE (sizeof(uint64_t) + sizeof(uint16_t)) // address and size
#define UNREADABLE_SIZE UINT32_MAX

// A node holds a pointer at `offset`. The next node is at that pointer plus `addend`.
struct link {
    word_t offset, addend;
    struct range head; // a pointer into it ends the list
};

static _Alignas(word_t) uint8_t buffer[PACKET_MAX_SIZE];

static struct range read_range(struct request *request)
{
    struct range range = {.start = request_read_field(request, ',')};

    range.size = request_read_number(request);
    return range;
}

// qpistub.read:ADDRESS,SIZE
void handle_read(struct request *request)
{
    struct range range = read_range(request);

    if (!validate_request(request))
        return;
    reply_put_byte(BINARY_DATA_PREFIX);
    reply_put_bytes(
        buffer, memory_read_ram(range.start, buffer, MIN(range.size, sizeof buffer)));
}

// Appends a record, if it fits in `*free_size` bytes. Returns true if all of `range`
// is now in `buffer`.
static bool put_record(struct range range, size_t *free_size)
{
    if (*free_size < RECORD_HEADER_SIZE || range.size > *free_size - RECORD_HEADER_SIZE)
        return false;
    uint64_t address = range.start;
    uint16_t size = memory_read_ram(range.start, buffer, range.size);

    reply_put_bytes(&address, sizeof address);
    reply_put_bytes(&size, sizeof size);
    reply_put_bytes(buffer, size);
    *free_size -= RECORD_HEADER_SIZE + size;
    return size == range.size;
}

// A corrupt list with a cycle ends when the reply is full.
static void put_list(struct range node, const struct link *link, size_t *free_size)
{
    word_t first_address = node.start, pointer;

    while (put_record(node, free_size)) {
        memcpy(&pointer, buffer + link->offset, sizeof pointer);
        node.start = pointer + link->addend;
        if (!pointer || pointer - link->head.start < link->head.size ||
            node.start == first_address)
            return;
    }
}

// qpistub.gather:ADDRESS,SIZE[,OFFSET,ADDEND,HEAD,HEAD_SIZE];...
void handle_gather(struct request *request)
{
    size_t free_size = PACKET_MAX_SIZE - 1;

    reply_put_byte(BINARY_DATA_PREFIX);
    do {
        struct range range = read_range(request);
        if (request_accept(request, ",")) {
            struct link link = {.offset = request_read_field(request, ',')};
            link.addend = request_read_field(request, ',');
            link.head = read_range(request);
            request->is_malformed |= range.size < sizeof(word_t) ||
                                     link.offset > range.size - sizeof(word_t);
            if (!request->is_malformed)
                put_list(range, &link, &free_size);
        } else if (!request->is_malformed) {
            put_record(range, &free_size);
        }
    } while (request_accept(request, ";"));
    validate_request(request);
}

// Returns the size of the run of `pattern` at the start of `range`.
static uint32_t count_fill_bytes(struct range range, uint32_t pattern)
{
    word_t count = 0;

    while (range.size - count >= sizeof pattern) {
        size_t size = memory_read_ram(range.start + count, buffer,
                                      MIN(range.size - count, sizeof buffer));
        if (size < sizeof pattern)
            return UNREADABLE_SIZE;
        for (size_t offset = 0; offset + sizeof pattern <= size;
             offset += sizeof pattern, count += sizeof pattern)
            if (memcmp(buffer + offset, &pattern, sizeof pattern) != 0)
                return count;
    }
    return count;
}

// qpistub.fill:PATTERN;ADDRESS,SIZE;ADDRESS,SIZE...
void handle_fill_scan(struct request *request)
{
    uint32_t pattern = request_read_field(request, ';');

    reply_put_byte(BINARY_DATA_PREFIX);
    do {
        struct range range = read_range(request);
        uint32_t count = request->is_malformed ? 0 : count_fill_bytes(range, pattern);
        reply_put_bytes(&count, sizeof count);
    } while (request_accept(request, ";"));
    validate_request(request);
}
