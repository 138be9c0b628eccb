// The packets g, G, p and P.
#include "support/client.h"

// As `g` orders them, after a reset.
#define RESET_VALUES                                                          \
    {                                                                         \
        [SP] = 0x11000, [PC] = 0x11000, [CPSR] = MODE_SVC, [MIDR] = FAKE_MIDR \
    }

TEST(g_returns_all_but_the_floating_point_registers)
{
    const uint32_t expected[] = RESET_VALUES;

    BOOT(SPIN);
    assert_reply("g", encode_hex(expected, sizeof expected));
}

TEST(upper_case_g_writes_all_registers)
{
    uint32_t values[] = RESET_VALUES;

    for (unsigned number = 0; number < MIDR; number++)
        values[number] = 0x01020300 + number;
    BOOT(SPIN);
    assert_ok("G%s", encode_hex(values, sizeof values));
    assert_reply("g", encode_hex(values, sizeof values));
}

TEST(upper_case_g_fails_to_change_a_read_only_register)
{
    uint32_t values[] = RESET_VALUES;

    values[MIDR] = 0;
    BOOT(SPIN);
    assert_string_equal(send_request("G%s", encode_hex(values, sizeof values)),
                        MALFORMED);
}

TEST(p_returns_a_value_in_target_byte_order)
{
    BOOT(SPIN);
    assert_reply("pf", "00100100");
}

TEST(upper_case_p_writes_one_register)
{
    BOOT(ADD(3, 2, 1), SPIN);
    assert_ok("P2=78563412");
    assert_trap("s", 0x11004);
    assert_register(3, 0x12345679);
}

TEST(a_floating_point_register_has_its_own_size)
{
    BOOT(SPIN);
    assert_ok("P14=0102030405060708");
    assert_reply("p14", "0102030405060708");
}

TEST(an_unavailable_register_reads_as_x)
{
    BOOT(SPIN);
    fake_cpu.is_float_disabled = true;
    assert_reply("p14", "xxxxxxxxxxxxxxxx");
}

TEST(a_read_only_register_accepts_only_its_value)
{
    BOOT(SPIN);
    write_register(MIDR, FAKE_MIDR);
    assert_reply("P13=00000000", MALFORMED);
}

TEST(malformed_register_requests_are_rejected)
{
    BOOT(SPIN);
    assert_each_reply(MALFORMED, "g0", "G", "G01000000", "p", "p15", "p100000000",
                      "p0,", "P0", "P0=", "P0=01", "P0=0100000000", "P0=0100000g",
                      "P15=", "P=01000000", "P14=01000000");
    assert_register(0, 0);
}
