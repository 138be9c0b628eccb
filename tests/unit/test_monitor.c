// qRcmd, and the commands `help` and `why`. A feature's command is tested with it.
#include "support/client.h"

TEST(help_lists_every_command)
{
    static const char *const usages[] = {"monitor help", "monitor why", "monitor reset",
                                         "monitor record on|off",
                                         "monitor check on|off"};

    BOOT(SPIN);
    assert_monitor_ok("help");
    const char *help = take_console_text();
    for (size_t i = 0; i < ARRAY_SIZE(usages); i++)
        assert_contains(help, usages[i]);
}

TEST(an_empty_command_prints_the_help)
{
    BOOT(SPIN);
    assert_monitor_ok(" ");
    assert_starts_with(take_console_text(), "monitor help");
}

TEST(case_and_spacing_do_not_matter)
{
    BOOT(SPIN);
    assert_monitor_ok("  Record \t OFF\r\n");
    assert_console("");
}

TEST(an_unknown_command_is_named_in_the_error)
{
    BOOT(SPIN);
    assert_string_equal(run_monitor("resets now"), "");
    assert_console(
        "No such monitor command: `resets now`. `monitor help` lists them.\n");
}

TEST(invalid_arguments_print_the_usage)
{
    static const char *const commands[] = {"record", "record only", "record on off"};

    BOOT(SPIN);
    for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
        assert_string_equal(run_monitor(commands[i]), "");
        assert_console("Usage: monitor record on|off\n");
    }
}

TEST(reset_with_an_invalid_mode_resets_nothing)
{
    BOOT(SPIN);
    assert_string_equal(run_monitor("reset now"), "");
    assert_string_equal(run_monitor("reset runhalt"), "");
    assert_string_equal(run_monitor("reset halt run"), "");
    assert_int_equal(fake_board.reset_count, 0);
}

TEST(every_reset_mode_leaves_the_program_halted_at_its_entry)
{
    static const char *const commands[] = {"reset halt", "reset init", "reset run"};

    BOOT(NOP, SPIN);
    for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
        assert_trap("s", 0x11004);
        assert_monitor_ok(commands[i]);
        assert_register(PC, 0x11000);
    }
    assert_console("The program starts at `continue`, `detach` or `quit`.\n");
}

TEST(reset_halt_succeeds_after_an_incomplete_load_but_the_program_stays_blocked)
{
    BOOT(NOP, SPIN);
    assert_ok("Qpistub.load");
    assert_string_equal(run_monitor("reset run"), "");
    take_console_text();
    assert_monitor_ok("reset halt");
    assert_starts_with(take_console_text(), "The last load was not completed.");
    assert_starts_with(send_request("c"), "T00");
}

TEST(halt_and_enabling_semihosting_change_nothing)
{
    BOOT(NOP, SPIN);
    assert_trap("s", 0x11004);
    assert_monitor_ok("halt");
    assert_monitor_ok("arm semihosting enable");
    assert_monitor_ok("arm semihosting_fileio enable");
    assert_console("");
    assert_register(PC, 0x11004);
    assert_string_equal(run_monitor("arm semihosting disable"), "");
}

TEST(why_repeats_the_last_fault)
{
    BOOT(MOV(1, 4), LDR(0, 1, 0));
    assert_stop("c", "T0b", 0x11004);
    take_console_text();
    assert_monitor_ok("why");
    assert_console("Data abort: cannot read from 0x4 (pc 0x11004).\n"
                   "There is no memory at physical address 0x4.\n");
}

TEST(why_says_when_there_was_no_fault)
{
    BOOT(SPIN);
    assert_monitor_ok("why");
    assert_console("The program did not stop on a fault.\n");
}

TEST(a_command_that_is_not_hex_is_rejected)
{
    BOOT(SPIN);
    assert_each_reply(MALFORMED, "qRcmd,help", "qRcmd,776");
    assert_console("");
}
