// The decoding of a fault's status, and the rules of `monitor pass`.
#include "fake_fault_status.h"
#include "support/client.h"
#include "transport/console.h"

#define DATA_ABORT_LINE "Data abort: cannot write to 0x8 (pc 0x11000).\n"

static void assert_cause(enum status_format format, uint32_t status, const char *line)
{
    fake_abort.status = (struct fault_status){format, status, false};
    assert_stop("s", "T0b", 0x11000);
    const char *text = take_console_text();
    assert_starts_with(text, DATA_ABORT_LINE);
    assert_starts_with(text + strlen(DATA_ABORT_LINE), line);
}

TEST(an_abort_of_the_table_walk_names_its_level)
{
    BOOT(STR(0, 0, 8));
    assert_cause(STATUS_SHORT, 0x80E, "External abort: the level 2 table");
    assert_cause(STATUS_LONG, 0xA15, "External abort: the level 1 table");
}

TEST(an_unknown_status_is_printed_and_not_explained)
{
    BOOT(STR(0, 0, 8));
    assert_cause(STATUS_SHORT, 0xC09, "The fault status is 0xc09.\n");
    assert_cause(STATUS_LONG, 0xA30, "The fault status is 0xa30.\n");
}

TEST(a_permission_fault_that_the_tables_contradict_has_no_cause)
{
    BOOT(STR(0, 0, 8));
    memset(fake_abort.permits_access, true, sizeof fake_abort.permits_access);
    assert_cause(STATUS_SHORT, 0x80F, "Permission fault at level 2.\n");
}

TEST(the_message_starts_on_a_new_line)
{
    BOOT(UDF);
    console_put_program_char('>');
    assert_stop("c", "T04", 0x11000);
    assert_console(">\nUndefined instruction at 0x11000.\n");
}

TEST(a_passed_signal_without_a_handler_stops_with_no_signal)
{
    BOOT(UDF);
    assert_reply("QPassSignals:e;4;97;", "OK");
    assert_stop("c", "T00", 0x11000);
    assert_reply("QPassSignals:", "OK");
    assert_stop("c", "T04", 0x11000);
}

TEST(a_second_refused_signal_stops_with_no_signal)
{
    BOOT(UDF);
    assert_stop("c", "T04", 0x11000);
    assert_stop("C04", "T04", 0x11000);
    assert_stop("C04", "T00", 0x11000);
}

TEST(an_invalid_rule_is_rejected)
{
    static const char *const commands[] = {
        "pass mising",         "pass missing,",          "pass missing 4096 8192",
        "pass missing 0x1000", "pass missing 0x20 0x20", "pass off 0x1 0x2",
    };

    BOOT(UDF);
    for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
        assert_string_equal(run_monitor(commands[i]), "");
        assert_contains(take_console_text(), "Usage: monitor pass");
    }
    assert_monitor_ok("pass");
    assert_console("There are no rules.\n");
}

TEST(the_ninth_rule_is_rejected)
{
    BOOT(UDF);
    for (int i = 0; i < 8; i++)
        assert_monitor_ok("pass missing 0 0x1000");
    assert_string_equal(run_monitor("pass undefined"), "");
    assert_contains(take_console_text(), "maximum");
    assert_stop("c", "T04", 0x11000);
}
