// The helper's packets for reading, loading and batching (docs/protocol.md).
#include <stdio.h>

#include "support/client.h"

// Inflates `stream`, a string literal, to `address`. Returns the reply.
#define INFLATE(address, size, stream) \
    inflate_at(address, size, stream, sizeof(stream) - 1)

// The streams in this file are zlib's output.
#define STORED_STREAM "\x01\x06\x00\xf9\xff\x73\x74\x6f\x72\x65\x64"
#define FIXED_STREAM "\x4b\xcb\xac\x48\x4d\x51\x48\x43\x90\x00"

static const char *inflate_at(uint32_t address, size_t size, const char *stream,
                              size_t stream_size)
{
    send_binary(format_string("Qpistub.inflate:%x,%zx:", address, size), stream,
                stream_size);
    return read_reply();
}

static void assert_inflated(const char *expected)
{
    assert_string_equal(send_request("x12000,%zx", strlen(expected) + 1) + 1, expected);
}

TEST(read_returns_binary_data)
{
    BOOT(0x64636261);
    assert_reply("qpistub.read:11001,3", "=bcd");
}

TEST(read_stops_at_the_end_of_ram)
{
    BOOT(SPIN);
    send_request("qpistub.read:%x,8", FAKE_RAM_END - 3);
    assert_int_equal(get_reply_size(), 1 + 3);
}

TEST(read_does_not_access_a_peripheral)
{
    BOOT(SPIN);
    assert_reply("qpistub.read:20000000,4", "=");
    assert_int_equal(fake_board.device_access_count, 0);
}

// Returns the address of each record in the reply to `qpistub.gather`, and its size.
static const char *list_records(const char *ranges)
{
    static char text[256];
    const char *reply = send_request("qpistub.gather:%s", ranges);
    size_t offset = 1, length = 0;

    while (offset < get_reply_size()) {
        uint64_t address;
        uint16_t size;
        memcpy(&address, reply + offset, sizeof address);
        memcpy(&size, reply + offset + sizeof address, sizeof size);
        length += snprintf(text + length, sizeof text - length, "%x,%x;",
                           (unsigned)address, size);
        offset += sizeof address + sizeof size + size;
    }
    assert_int_equal(offset, get_reply_size());
    return text;
}

static void write_pointer(uint32_t address, word_t pointer)
{
    write_memory(address, &pointer, sizeof pointer);
}

TEST(gather_returns_each_range_and_accesses_no_peripheral)
{
    BOOT(0x64636261);
    assert_memory_equal(send_request("qpistub.gather:11001,3"),
                        "=\x01\x10\x01\0\0\0\0\0\x03\0bcd", 14);
    assert_string_equal(list_records("20000000,4;11000,2"), "20000000,0;11000,2;");
    const char *records = list_records(format_string("%x,8", FAKE_RAM_END - 3));
    assert_string_equal(records, format_string("%x,3;", FAKE_RAM_END - 3));
    assert_int_equal(fake_board.device_access_count, 0);
}

TEST(gather_omits_a_range_that_does_not_fit)
{
    BOOT(SPIN);
    assert_string_equal(list_records("12000,ff6;12000,fe0;12000,20;12000,b;12000,0"),
                        "12000,fe0;12000,b;");
}

TEST(gather_follows_a_list_to_each_kind_of_end)
{
    // Each link points 8 bytes into the next node.
    char list[64];
    const word_t last_links[] = {0, 0x12008, 0x12110};

    BOOT(SPIN);
    snprintf(list, sizeof list, "12000,10,8,%zx,12100,14", (size_t)(word_t)-8);
    write_pointer(0x12008, 0x12048);
    for (size_t i = 0; i < ARRAY_SIZE(last_links); i++) {
        write_pointer(0x12048, last_links[i]);
        assert_string_equal(list_records(list), "12000,10;12040,10;");
    }
    write_pointer(0x12048, 0x20000008);
    assert_string_equal(list_records(list), "12000,10;12040,10;20000000,0;");
    assert_int_equal(fake_board.device_access_count, 0);

    write_pointer(0x12048, 0x12048); // a cycle
    send_request("qpistub.gather:%s", list);
    assert_int_equal(get_reply_size(), 1 + 4095 / 26 * 26);
}

TEST(fill_counts_the_leading_words_of_each_range)
{
    const uint32_t expected[] = {8, 4, 0, UINT32_MAX};

    BOOT(SPIN);
    write_memory(DATA, "abcdabcdabcXabcd", 16);
    assert_memory_equal(
        send_request("qpistub.fill:64636261;12000,10;12000,7;12008,8;20000000,4") + 1,
        expected, sizeof expected);
    assert_int_equal(get_reply_size(), 1 + sizeof expected);
    assert_int_equal(fake_board.device_access_count, 0);
}

TEST(fill_scans_more_than_one_buffer)
{
    const uint32_t expected = 0x2004;

    BOOT(SPIN);
    write_memory(DATA + expected, "x", 1);
    assert_memory_equal(send_request("qpistub.fill:0;12000,3000") + 1, &expected,
                        sizeof expected);
}

TEST(crcs_covers_each_block_and_a_short_last_one)
{
    const uint32_t expected[] = {compute_crc("1234", 4), compute_crc("5678", 4),
                                 compute_crc("9", 1)};

    BOOT(SPIN);
    write_memory(DATA, "123456789", 9);
    assert_memory_equal(send_request("qpistub.crcs:12000,9,4") + 1, expected,
                        sizeof expected);
    assert_int_equal(get_reply_size(), 1 + sizeof expected);
}

TEST(crcs_stops_at_the_end_of_ram)
{
    BOOT(SPIN);
    send_request("qpistub.crcs:%x,100,10", FAKE_RAM_END - 0x28);
    assert_int_equal(get_reply_size(), 1 + 2 * 4);
}

TEST(ranges_skips_each_gap_and_stops_at_an_unreadable_range)
{
    const uint32_t expected[] = {compute_crc("12", 2), compute_crc("6789", 4)};

    BOOT(SPIN);
    write_memory(DATA, "123456789", 9);
    assert_memory_equal(send_request("qpistub.ranges:12000,2;3,4;0,100000;0,0") + 1,
                        expected, sizeof expected);
    assert_int_equal(get_reply_size(), 1 + sizeof expected);
    assert_each_reply(MALFORMED, "qpistub.ranges:12000", "qpistub.ranges:12000,4;");
}

TEST(inflate_writes_a_stored_block)
{
    BOOT(SPIN);
    assert_string_equal(INFLATE(DATA, 6, STORED_STREAM), "OK");
    assert_inflated("stored");
}

TEST(inflate_writes_a_block_with_fixed_codes)
{
    BOOT(SPIN);
    assert_string_equal(INFLATE(DATA, 17, FIXED_STREAM), "OK");
    assert_inflated("fixed fixed fixed");
}

TEST(inflate_writes_a_block_with_dynamic_codes)
{
    BOOT(SPIN);
    assert_string_equal(
        INFLATE(
            DATA, 35,
            "\x1d\xc6\x49\x01\x00\x00\x10\x40\xc0\xac\xa3\x7f\x88\x3d\x3c\x20\x2a\x97"
            "\x9d\x37\x5e\x1d\x0c"),
        "OK");
    assert_inflated("abaabbbabaababbaababaaaabaaabbbbbaa");
}

TEST(inflate_copies_from_earlier_memory_without_its_traps)
{
    BOOT(SPIN);
    write_memory(DATA, "previous", 8);
    assert_ok("Z0,12000,4");
    assert_string_equal(INFLATE(DATA + 8, 8, "\x2b\x80\xd2\x00"), "OK");
    assert_inflated("previousprevious");
}

TEST(inflate_rejects_a_corrupt_stream_or_a_wrong_size)
{
    BOOT(SPIN);
    assert_string_equal(INFLATE(DATA, 6, "\x07"), MALFORMED); // a reserved block type
    assert_string_equal(INFLATE(DATA, 6, ""), MALFORMED);
    assert_string_equal(INFLATE(DATA, 5, STORED_STREAM), MALFORMED);
    assert_string_equal(INFLATE(DATA, 18, FIXED_STREAM), MALFORMED);
}

TEST(inflate_writes_only_the_program_ram)
{
    BOOT(SPIN);
    assert_string_equal(INFLATE(FAKE_STUB - 5, 6, STORED_STREAM), BAD_ADDRESS);
    assert_string_equal(INFLATE(FAKE_STUB + 8, 6, STORED_STREAM), BAD_ADDRESS);
    assert_string_equal(INFLATE(FAKE_DEVICES, 6, STORED_STREAM), BAD_ADDRESS);
}

TEST(an_explicit_load_defines_the_program_and_its_entry_point)
{
    BOOT(SPIN);
    assert_ok("Qpistub.load");
    assert_int_equal(fake_board.reset_count, 1);
    assert_string_equal(INFLATE(DATA, 6, STORED_STREAM), "OK");
    assert_ok("Qpistub.loaded:11100;11000,200;12000,6");
    write_word(DATA, 0);
    assert_trap("vRun;", 0x11100);
    assert_inflated("stored");
}

TEST(an_unfinished_explicit_load_can_be_neither_resumed_nor_restarted)
{
    BOOT(NOP, SPIN);
    assert_ok("Qpistub.load");
    assert_stop("s", "T00", 0x11000);
    assert_contains(take_console_text(), "The last load was not completed");
    assert_string_equal(run_monitor("reset"), "");
    assert_trap("vRun;", 0x11000);
    assert_stop("c", "T00", 0x11000);
    assert_ok("Qpistub.loaded:11000;11000,8");
    assert_trap("s", 0x11004);
}

TEST(a_batch_replies_to_its_last_request)
{
    BOOT(NOP, NOP, SPIN);
    assert_trap("&Z0,11008,4&&P0=07000000&c", 0x11008);
    assert_register(0, 7);
}

TEST(a_batch_ends_at_the_first_reply_that_is_not_ok)
{
    BOOT(NOP, SPIN);
    assert_reply("&M0,1:00&s", BAD_ADDRESS);
    assert_register(PC, 0x11000);
}

TEST(malformed_proxy_requests_are_rejected)
{
    BOOT(SPIN);
    assert_each_reply(
        MALFORMED, "&", "&qC", "&!&&qC", "qpistub.read:11000", "qpistub.crcs:11000,4",
        "qpistub.crcs:11000,4,0", "qpistub.gather:11000", "qpistub.gather:11000,8,0,0",
        "qpistub.gather:11000,2,0,0,0,0", "qpistub.gather:11000,8,5,0,0,0",
        "qpistub.fill:0", "qpistub.fill:0;11000", "Qpistub.inflate:12000,4",
        "Qpistub.load:1", "Qpistub.loaded:12000", "Qpistub.loaded:10fff;11000,4",
        "Qpistub.loaded:23fff;23fff,2");
    assert_int_equal(fake_board.reset_count, 0);
}
