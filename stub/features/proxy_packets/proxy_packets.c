// The helper's packets, which save bytes and round trips (docs/protocol.md).

#include "base/crc.h"
#include "control/program.h"
#include "features/common/memory_crc.h"
#include "features/proxy_packets/delta.h"
#include "features/proxy_packets/inflate.h"
#include "features/proxy_packets/ram_reads.h"
#include "features/proxy_packets/stop_snapshot.h"
#include "port/board.h"
#include "server/dispatch.h"
#include "server/load.h"
#include "target/memory.h"
#include "target/patch.h"
#include "transport/baud.h"

#define DEFLATE_WINDOW_SIZE 0x8000U
#define MAX_DELTA_SIZE 0x4000U
#define MAX_BACKUP_CRC_SIZE 0x100000U // limits the time for one request

// qpistub.crcs:ADDRESS,SIZE,BLOCK_SIZE
static void handle_block_crcs(struct request *request)
{
    word_t address = request_read_field(request, ',');
    word_t size = request_read_field(request, ',');
    word_t block_size = request_read_number(request);
    uint32_t crc;

    request->is_malformed |= !block_size;
    if (!validate_request(request))
        return;
    reply_put_byte(BINARY_DATA_PREFIX);
    for (; size && compute_memory_crc(address, MIN(size, block_size), &crc);
         address += block_size) {
        reply_put_bytes(&crc, sizeof crc);
        size -= MIN(size, block_size);
    }
}

// qpistub.ranges:GAP,SIZE;GAP,SIZE...    Each gap is from the end of the previous
// range.
static void handle_range_crcs(struct request *request)
{
    word_t address = 0;
    bool is_readable = true;
    uint32_t crc;

    reply_put_byte(BINARY_DATA_PREFIX);
    do {
        address += request_read_field(request, ',');
        word_t size = request_read_number(request);
        is_readable = is_readable && !request->is_malformed &&
                      compute_memory_crc(address, size, &crc);
        if (is_readable)
            reply_put_bytes(&crc, sizeof crc);
        address += size;
    } while (request_accept(request, ";"));
    validate_request(request);
}

// qpistub.backup    Identifies the program's first segment, for Qpistub.delta.
static void handle_backup_query(struct request *request)
{
    struct range segment = program_get_mirrored_segment();

    if (!validate_request(request))
        return;
    if (segment.size)
        reply_printf("%w,%w,%x", segment.start, segment.size,
                     crc_update(CRC_INITIAL, get_backup_pointer(segment.start),
                                MIN(segment.size, MAX_BACKUP_CRC_SIZE)));
    else
        reply_set_status(ERROR_ADDRESS);
}

// Prepares for direct access to `range`, and to `window_size` bytes before it. On an
// error, sets the reply and returns false.
static bool begin_write(const struct request *request, struct range range,
                        word_t window_size)
{
    if (request->is_malformed || !program_may_occupy(range)) {
        reply_set_status(request->is_malformed ? ERROR_MALFORMED : ERROR_ADDRESS);
        return false;
    }
    patch_remove_range(range.start - window_size, window_size + range.size);
    cpu_ram_begin_access(range.start - window_size, window_size + range.size);
    return true;
}

static void end_write(struct range range, word_t window_size, bool is_valid)
{
    cpu_ram_end_write(range.start, range.size);
    patch_reinsert_range(range.start - window_size, window_size + range.size);
    program_note_write();
    hooks_on_change(CHANGE_WRITE);
    reply_set_status(is_valid ? ERROR_NONE : ERROR_MALFORMED);
}

// Qpistub.inflate:PHYSICAL,SIZE:STREAM
static void handle_inflate(struct request *request)
{
    struct range range = {.start = request_read_field(request, ',')};
    range.size = request_read_field(request, ':');
    word_t window_size = MIN(range.start - memory_map.ram.start, DEFLATE_WINDOW_SIZE);

    if (!begin_write(request, range, window_size))
        return;
    bool is_valid = inflate(request->next, request_get_remaining(request),
                            (uint8_t *)range.start, range.size, window_size);
    end_write(range, window_size, is_valid);
}

// Qpistub.delta:PHYSICAL,SIZE,DELTA_SIZE:STREAM    The old bytes are the backup's,
// which stay there until the load ends.
static void handle_delta(struct request *request)
{
    static uint8_t buffer[MAX_DELTA_SIZE];
    struct range range = {.start = request_read_field(request, ',')};
    range.size = request_read_field(request, ',');
    word_t delta_size = request_read_field(request, ':');

    request->is_malformed |=
        delta_size > sizeof buffer ||
        !inflate(request->next, request_get_remaining(request), buffer, delta_size, 0);
    if (!begin_write(request, range, 0))
        return;
    struct request delta = {buffer, buffer + delta_size, false};
    bool is_valid = delta_apply(&delta, get_backup_pointer(0), memory_map.backup.size,
                                (uint8_t *)range.start, range.size);
    end_write(range, 0, is_valid);
}

// Qpistub.load    States what server/load.c must infer for stock GDB.
static void handle_begin_load(struct request *request)
{
    if (validate_request(request)) {
        program_begin_load();
        reply_set_status(ERROR_NONE);
    }
}

// Qpistub.loaded:ENTRY;START,SIZE;START,SIZE...
static void handle_end_load(struct request *request)
{
    struct segment_list segments = {0};
    word_t entry = request_read_number(request);

    while (!request->is_malformed && request_accept(request, ";")) {
        struct range range = {.start = request_read_field(request, ',')};
        range.size = request_read_number(request);
        request->is_malformed |= !program_may_occupy(range);
        if (!request->is_malformed)
            segment_list_add(&segments, range);
    }
    request->is_malformed |= !segment_list_contains(&segments, entry);
    if (validate_request(request)) {
        program_end_load(&segments, entry);
        reply_set_status(ERROR_NONE);
    }
}

// Qpistub.gdb:NOTICE    Marks the writes of GDB's own `load` or `restore`.
static void handle_gdb_notice(struct request *request)
{
    word_t notice = request_read_number(request);

    request->is_malformed |= notice > RESTORE_HAS_ENDED;
    if (validate_request(request)) {
        load_handle_notice(notice);
        reply_set_status(ERROR_NONE);
    }
}

// Qpistub.baud:RATE    The reply is still sent at the old rate.
static void handle_baud(struct request *request)
{
    word_t rate = request_read_number(request);

    request->is_malformed |= rate != (uint32_t)rate || rate < SERIAL_DEFAULT_BAUD ||
                             !serial_supports_baud(rate);
    if (validate_request(request)) {
        reply_set_status(ERROR_NONE);
        baud_request_rate(rate);
    }
}

// &REQUEST&REST    Two requests in one frame. REST is handled if the first replies OK.
static void handle_batch(struct request *request)
{
    do {
        struct request first = {request->next, request->next, false};
        while (first.end < request->end && *first.end != '&')
            first.end++;
        request->next = first.end;
        request_expect(request, '&');
        if (request->is_malformed) {
            reply_set_status(ERROR_MALFORMED);
            return;
        }
        dispatch_request(&first);
        if (!reply_is_ok())
            return;
    } while (request_accept(request, "&"));
    dispatch_request(request);
}

const struct feature proxy_packets_feature = {
    .packets = (const struct packet[]){{"&", handle_batch},
                                       {"qpistub.read", handle_read},
                                       {"qpistub.gather", handle_gather},
                                       {"qpistub.fill", handle_fill_scan},
                                       {"qpistub.crcs", handle_block_crcs},
                                       {"qpistub.ranges", handle_range_crcs},
                                       {"qpistub.digest", handle_snapshot},
                                       {"Qpistub.page", handle_snapshot_page},
                                       {"qpistub.backup", handle_backup_query},
                                       {"Qpistub.inflate", handle_inflate},
                                       {"Qpistub.delta", handle_delta},
                                       {"Qpistub.load", handle_begin_load},
                                       {"Qpistub.loaded", handle_end_load},
                                       {"Qpistub.gdb", handle_gdb_notice},
                                       {"Qpistub.baud", handle_baud},
                                       {0}},
    .on_disconnect = stop_snapshot_reset,
};
