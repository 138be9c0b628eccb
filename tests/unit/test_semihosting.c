// The semihosting calls that the stub answers itself (docs/semihosting.md).
#include "support/semihosting.h"

#define APPLICATION_EXIT 0x20026
#define RUNTIME_ERROR 0x20023

static uint32_t open_by_name(const char *name, word_t mode)
{
    write_memory(DATA, name, strlen(name) + 1);
    return CALL(SYS_OPEN, DATA, mode, strlen(name));
}

static uint32_t open_extensions_file(void)
{
    return open_by_name(":semihosting-features", 0);
}

static const char *read_data_string(void)
{
    return send_request("x12000,100") + 1;
}

// ---- The console ----

TEST(write0_prints_a_string_and_the_program_runs_on)
{
    BOOT(MOV(0, SYS_WRITE0), MOV(1, DATA), SVC(0x123456), BKPT);
    write_memory(DATA, "hello\n", 7);
    assert_trap("c", 0x1100C);
    assert_console("hello\n");
}

TEST(writec_prints_one_character)
{
    boot_caller();
    CALL(SYS_WRITEC, 'a' | 'b' << 8);
    assert_console("a");
}

TEST(write_prints_text_longer_than_the_console_buffer)
{
    char text[1500] = "";

    memset(text, 'x', sizeof text - 1);
    boot_caller();
    write_memory(DATA, text, sizeof text);
    assert_int_equal(CALL(SYS_WRITE, 1, DATA, strlen(text)), 0);
    assert_console(text);
}

TEST(write_returns_the_number_of_unreadable_bytes)
{
    boot_caller();
    assert_int_equal(CALL(SYS_WRITE, 2, FAKE_STUB - 3, 10), 7);
}

TEST(console_output_is_dropped_without_a_client)
{
    BOOT(MOV(0, SYS_WRITEC), MOV(1, 0x11000), SVC(0x123456), BKPT);
    assert_ok("D");
    assert_string_equal(read_text(1 * SECONDS), "");
    assert_trap("?", 0x1100C);
}

TEST(a_call_whose_condition_fails_does_nothing)
{
    BOOT(IF_EQUAL(SVC(0x123456)), SPIN);
    assert_int_equal(CALL(SYS_TICKFREQ, 0), SYS_TICKFREQ);
}

TEST(tt_is_a_terminal_that_cannot_seek)
{
    boot_caller();
    uint32_t handle = open_by_name(":tt", 4);
    assert_int_equal(CALL(SYS_ISTTY, handle), 1);
    assert_int_equal(CALL(SYS_FLEN, handle), 0);
    assert_int_equal(CALL(SYS_SEEK, handle, 0), FAILURE);
    assert_int_equal(CALL(SYS_CLOSE, handle), 0);
}

// ---- The extensions file ----

TEST(the_extensions_file_has_the_magic_number_and_two_feature_bits)
{
    boot_caller();
    uint32_t handle = open_extensions_file();
    assert_int_equal(CALL(SYS_FLEN, handle), 5);
    assert_int_equal(CALL(SYS_READ, handle, DATA, 8), 3);
    assert_reply("x12000,5", "bSHFB\3");
}

TEST(each_handle_of_the_extensions_file_has_its_own_position)
{
    boot_caller();
    uint32_t first = open_extensions_file(), second = open_extensions_file();
    assert_int_equal(CALL(SYS_SEEK, first, 4), 0);
    CALL(SYS_READ, first, DATA, 1);
    CALL(SYS_READ, second, DATA + 1, 1);
    assert_reply("x12000,2", "b\3S");
}

TEST(the_extensions_file_is_read_only)
{
    boot_caller();
    assert_int_equal(open_by_name(":semihosting-features", 4), FAILURE);
    assert_errno(13); // EACCES
    uint32_t handle = open_extensions_file();
    assert_int_equal(CALL(SYS_WRITE, handle, DATA, 2), 2);
}

TEST(a_closed_handle_is_invalid)
{
    boot_caller();
    uint32_t handle = open_extensions_file();
    assert_int_equal(CALL(SYS_CLOSE, handle), 0);
    assert_int_equal(CALL(SYS_FLEN, handle), FAILURE);
    assert_errno(9); // EBADF
}

TEST(the_extensions_file_opens_32_times)
{
    boot_caller();
    for (int i = 0; i < 32; i++)
        assert_int_not_equal(open_extensions_file(), FAILURE);
    assert_int_equal(open_extensions_file(), FAILURE);
    assert_errno(24); // EMFILE
}

// ---- Time and the environment ----

TEST(clock_counts_hundredths_of_a_second_since_the_restart)
{
    boot_caller();
    fake_board_run(5 * SECONDS);
    assert_monitor_ok("reset");
    fake_board_run(2 * SECONDS);
    assert_in_range(CALL(SYS_CLOCK, 0), 200, 205);
}

TEST(elapsed_counts_microseconds)
{
    boot_caller();
    fake_board_run(2 * SECONDS);
    assert_int_equal(CALL(SYS_ELAPSED, 0), 0);
    assert_in_range(read_word(BLOCK), 2 * SECONDS, 2 * SECONDS + 50 * MILLISECONDS);
    assert_int_equal(CALL(SYS_TICKFREQ, 0), 1000000);
}

TEST(elapsed_reports_an_invalid_address_in_r0_and_r1)
{
    boot_caller();
    write_register(0, SYS_ELAPSED);
    assert_int_equal(finish_call("s"), FAILURE);
    assert_register(1, FAILURE);
}

TEST(heapinfo_puts_the_stack_below_the_stub)
{
    boot_caller();
    CALL(SYS_HEAPINFO, DATA);
    assert_int_equal(read_word(DATA + 2 * sizeof(word_t)), FAKE_STUB);
}

TEST(get_cmdline_returns_the_quoted_arguments_of_run)
{
    boot_caller();
    assert_trap("vRun;61;622063;22", CALL_ADDRESS);
    assert_int_equal(CALL(SYS_GET_CMDLINE, DATA, 100), 0);
    assert_string_equal(read_data_string(), "\"a\" \"b c\" '\"'");
    assert_int_equal(read_word(BLOCK + sizeof(word_t)), 13);
}

TEST(get_cmdline_fails_if_the_buffer_is_too_small)
{
    boot_caller();
    assert_trap("vRun;61", CALL_ADDRESS);
    assert_int_equal(CALL(SYS_GET_CMDLINE, DATA, 3), FAILURE);
    assert_string_equal(read_data_string(), "");
}

TEST(vrun_rejects_arguments_that_are_too_long_or_not_hex)
{
    boot_caller();
    assert_starts_with(send_request("vRun;;%0600d", 0), "E");
    assert_reply("vRun;;zz", MALFORMED);
    assert_int_equal(fake_board.reset_count, 0);
}

TEST(iserror_is_true_for_a_negative_status)
{
    boot_caller();
    assert_int_equal(CALL(SYS_ISERROR, -1), 1);
    assert_int_equal(CALL(SYS_ISERROR, 1), 0);
}

TEST(an_unknown_operation_fails_with_enosys)
{
    boot_caller();
    assert_int_equal(CALL(SYS_TMPNAM, 0), FAILURE);
    assert_errno(88);
}

TEST(a_reverse_step_undoes_the_output_of_a_call)
{
    boot_caller();
    CALL(SYS_HEAPINFO, DATA);
    assert_trap("bs", CALL_ADDRESS);
    assert_int_equal(read_word(DATA + 2 * sizeof(word_t)), 0);
}

// ---- Exiting ----

TEST(exit_reports_the_status_and_leaves_no_thread_until_run)
{
    boot_caller();
    PREPARE_CALL(SYS_EXIT_EXTENDED, APPLICATION_EXIT, 0x107);
    assert_reply("c", "W07");
    assert_reply("qXfer:threads:read::0,fff", "l<threads></threads>");
    assert_trap("vRun;", CALL_ADDRESS);
    assert_contains(send_request("qXfer:threads:read::0,fff"), "id='1'");
}

TEST(a_failure_stops_with_sigabrt_before_it_exits)
{
    boot_caller();
    PREPARE_CALL(SYS_EXIT, RUNTIME_ERROR, 0);
    assert_stop("c", "T06", CALL_ADDRESS);
    assert_reply("C06", "W01");
}
