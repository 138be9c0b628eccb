// The packets qCRC and qSearch:memory.
#include "support/client.h"

TEST(qcrc_returns_the_crc_that_gdb_computes)
{
    BOOT(SPIN);
    write_memory(DATA, "123456789", 9);
    assert_reply("qCRC:12000,9", "C376e6e7");
    assert_reply("qCRC:12000,0", "Cffffffff");
}

TEST(qcrc_spans_pages_and_sees_no_trap)
{
    static const uint32_t expected[0x900] = {SPIN};

    BOOT(SPIN);
    assert_ok("Z0,11000,4");
    assert_reply("qCRC:11000,2400",
                 format_string("C%x", compute_crc(expected, 0x2400)));
}

TEST(a_search_returns_the_first_match)
{
    BOOT(SPIN);
    write_memory(DATA, "a;a;$a;$", 8);
    assert_reply("qSearch:memory:12000;100;a;$", "1,12002");
}

TEST(a_match_must_lie_inside_the_range)
{
    BOOT(SPIN);
    write_memory(DATA + 4, "abc", 3);
    assert_reply("qSearch:memory:12000;7;abc", "1,12004");
    assert_each_reply("0", "qSearch:memory:12000;6;abc", "qSearch:memory:12005;9;abc",
                      "qSearch:memory:12004;2;abc");
}

TEST(a_match_may_cross_any_chunk_boundary)
{
    BOOT(SPIN);
    write_memory(0x13FFE, "abcd", 4);
    for (unsigned start = DATA - 4; start <= DATA + 4; start++)
        assert_string_equal(send_request("qSearch:memory:%x;4000;abcd", start),
                            "1,13ffe");
}

TEST(only_ram_is_searched)
{
    BOOT(SPIN);
    assert_each_reply(BAD_ADDRESS, "qCRC:20000000,4", "qCRC:3dffc,8",
                      "qSearch:memory:20000000;4;a", "qSearch:memory:3dffc;8;a");
    assert_int_equal(fake_board.device_access_count, 0);
}

TEST(malformed_search_requests_are_rejected)
{
    BOOT(SPIN);
    assert_each_reply(MALFORMED, "qCRC", "qCRC:11000", "qCRC:11000,4,",
                      "qSearch:memory", "qSearch:memory:11000;4",
                      "qSearch:memory:11000;4;", "qSearch:memory:11000,4;a");
}
