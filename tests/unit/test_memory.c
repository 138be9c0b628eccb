// The packets m, x, M and X.
#include "support/client.h"

TEST(m_reads_bytes_in_address_order)
{
    BOOT(0x12345678, 0x9ABCDEF0);
    assert_reply("m11000,8", "78563412f0debc9a");
    assert_reply("m11003,2", "12f0");
}

TEST(m_accepts_upper_case_and_leading_zeros)
{
    BOOT(0, 0, 0x12345678);
    assert_reply("m0001100A,01", "34");
}

TEST(m_returns_the_readable_part_of_a_range)
{
    BOOT(SPIN);
    assert_int_equal(strlen(send_request("m%x,8", FAKE_RAM_END - 3)), 6);
}

TEST(m_is_limited_to_one_packet)
{
    BOOT(SPIN);
    assert_int_equal(strlen(send_request("m11000,ffffffff")), 4096);
}

TEST(m_translates_virtual_addresses)
{
    BOOT(0x12345678);
    assert_reply("m80011000,4", "78563412");
}

TEST(reads_of_invalid_addresses_fail)
{
    BOOT(SPIN);
    assert_each_reply(BAD_ADDRESS, "m0,4", "mffff,4", "mc0000000,4", "m20000100,4",
                      "mffffffffffffffff,2", "x0,4");
}

TEST(a_peripheral_is_read_once_for_each_word)
{
    BOOT(SPIN);
    assert_ok("M20000000,8:0011223344556677");
    fake_board.device_access_count = 0;
    assert_reply("m20000001,6", "112233445566");
    assert_int_equal(fake_board.device_access_count, 2);
}

TEST(x_replies_with_b_and_binary_data)
{
    BOOT(0x7D2A2423, 0x61FB); // bytes that must be escaped
    assert_reply("x11000,6", "b#$*}\373a");
}

TEST(x_of_no_bytes_is_not_the_ok_that_lldb_looks_for)
{
    BOOT(SPIN);
    assert_reply("x0,0", "b");
}

TEST(upper_case_m_writes_only_its_range)
{
    BOOT(SPIN);
    assert_ok("M12001,2:aBcd");
    assert_reply("m12000,4", "00abcd00");
}

TEST(upper_case_x_writes_every_byte_value)
{
    uint8_t bytes[256];

    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = i;
    BOOT(SPIN);
    send_binary("X12f80,100:", bytes, sizeof bytes); // across a page boundary
    assert_string_equal(read_reply(), "OK");
    assert_reply("m12f80,100", encode_hex(bytes, sizeof bytes));
}

TEST(the_empty_write_with_which_gdb_probes_for_x_succeeds)
{
    BOOT(SPIN);
    assert_ok("X11000,0:");
    assert_int_equal(fake_board.reset_count, 0);
}

TEST(a_write_that_reaches_the_stub_changes_nothing)
{
    BOOT(SPIN);
    assert_reply("M23ffe,4:11223344", BAD_ADDRESS);
    assert_reply("m23ffc,8", "0000000000000000");
}

TEST(writes_to_invalid_addresses_fail)
{
    BOOT(SPIN);
    assert_each_reply(BAD_ADDRESS, "M0,1:00", "Mc0000000,1:00", "X24000,1:a",
                      "M80024000,1:00", "M20000100,4:00000000");
}

TEST(a_peripheral_accepts_only_whole_words)
{
    BOOT(SPIN);
    assert_each_reply(BAD_ADDRESS, "M20000000,1:00", "M20000002,4:00000000",
                      "M20000000,6:000000000000");
    assert_int_equal(fake_board.device_access_count, 0);
}

TEST(malformed_memory_requests_are_rejected)
{
    BOOT(SPIN);
    assert_each_reply(MALFORMED, "m", "m11000", "m11000,", "m,4", "m11000;4",
                      "m11000,4x", "m11000,0", "m10000000000011000,4", "x", "x11000,g",
                      "M12000,1", "M12000,2:ab", "M12000,1:abcd", "M12000,1:a",
                      "M12000,1:zz", "M12000,ffffffffffffffff:00", "X", "X12000,1");
    assert_reply("m12000,2", "0000");
}
