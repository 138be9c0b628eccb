// `monitor physical`, and the packets that read translation tables.
#include "support/client.h"

#define assert_monitor_fails(command, expected)            \
    do {                                                   \
        assert_string_equal(run_monitor(command), "");     \
        assert_starts_with(take_console_text(), expected); \
    } while (0)

TEST(physical_reads_and_writes_words)
{
    BOOT(SPIN);
    assert_monitor_ok("physical 0x12000=0xAB 10 0 0 4294967295");
    assert_monitor_ok("physical 73728 5");
    assert_console("0x12000: 0x000000ab 0x0000000a 0x00000000 0x00000000\n"
                   "0x12010: 0xffffffff\n");
}

TEST(physical_does_not_translate)
{
    BOOT(SPIN);
    assert_monitor_fails("physical 0x80011000", "Cannot read physical address");
    run_monitor("physical 0x80011000"); // valid arguments, so no usage line
    assert_console("Cannot read physical address 0x80011000.\n");
    assert_monitor_fails("physical 0x80012000 = 1", "Cannot write 4 bytes");
}

TEST(physical_keeps_and_hides_a_breakpoint)
{
    BOOT(MOV(0, 1), MOV(0, 2), SPIN);
    assert_ok("Z0,11004,4");
    assert_monitor_ok(format_string("physical 0x11004 = 0x%x", MOV(0, 3)));
    assert_monitor_ok("physical 0x11004");
    assert_console(format_string("0x11004: 0x%08x\n", MOV(0, 3)));
    assert_trap("c", 0x11004);
}

TEST(physical_accesses_a_peripheral_once)
{
    BOOT(SPIN);
    fake_board.device_access_count = 0;
    assert_monitor_ok("physical 0x20000000 = 5");
    assert_monitor_ok("physical 0x20000000");
    assert_console("0x20000000: 0x00000005\n");
    assert_int_equal(fake_board.device_access_count, 2);
}

TEST(physical_writes_nothing_after_an_error)
{
    BOOT(SPIN);
    assert_monitor_fails("physical 0x23ffc = 1 2", "Cannot write 8 bytes"); // the stub
    assert_monitor_fails("physical 0x23ffc = 1 x", "Usage");
    assert_monitor_fails("physical 0x23ffc = 1 0x100000000", "A WORD has 32 bits");
    assert_int_equal(read_word(0x23FFC), 0);
    assert_monitor_fails("physical", "Usage");
    assert_monitor_fails("physical 0x12000 =", "Usage");
    assert_monitor_fails("physical 99999999999999999999", "Usage");
    assert_monitor_fails("physical 0x12002", "ADDRESS 0x12002 is not a multiple");
    assert_monitor_fails("physical 0x12000 1025", "COUNT must be from 1 to 1024");
}

TEST(tables_are_read_only_from_the_programs_ram)
{
    BOOT(SPIN);
    assert_each_reply(BAD_ADDRESS, "qpistub.descriptor:20000000",
                      "qpistub.descriptor:24000", "qpistub.tables:20000000,8,0,28,0,1");
    assert_each_reply(
        MALFORMED, "qpistub.descriptor:12004", "qpistub.tables:12000,9,0,28,0,1",
        "qpistub.tables:12000,8,c,28,0,1", "qpistub.tables:12000,24,c,28,0,1",
        "qpistub.tables:12000,9,c,40,0,1");
}

TEST(consecutive_sections_are_one_run)
{
    // Gap, pages, shift, descriptor and table bits; then the same for the end.
    static const char expected[] = "=\x80\x02\x80\x04\x08\x02\x00"
                                   "\x80\x02\x00\x00\x02\x00";

    BOOT(SPIN);
    write_word(DATA + 4, 0x000002);
    write_word(DATA + 8, 0x100002);
    assert_memory_equal(send_request("qpistub.tables:12000,8,0,28,0,400"), expected,
                        sizeof expected - 1);
    assert_int_equal(get_reply_size(), sizeof expected - 1);
}
