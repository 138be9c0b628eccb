// Booting, and the packets that attach, restart, detach and kill.
#include "support/client.h"

static const uint32_t spinning_program[] = {MOV_REGISTER(0, PC), SPIN};

// Changes a register and a word of its own image.
#define SELF_MODIFYING_PROGRAM MOV(0, 1), STR(0, PC, 0), BKPT, 0x1234

static void assert_restarted(void)
{
    assert_register(PC, 0x11000);
    assert_register(0, 0);
    assert_int_equal(read_word(0x1100C), 0x1234);
    assert_int_equal(fake_board.reset_count, 1);
}

TEST(a_stop_reply_follows_the_boot_marker_only_after_a_nak)
{
    BOOT(SPIN);
    send_text("+");
    assert_string_equal(read_text(1 * SECONDS), "");
    send_text("-");
    assert_starts_with(read_reply(), "T05");
    assert_starts_with(take_console_text(), "\nThe board has started");
}

TEST(the_reply_to_the_lldb_handshake_is_not_retransmitted)
{
    BOOT(SPIN);
    send_packet("QStartNoAckMode");
    assert_string_equal(read_text(100 * MILLISECONDS), "+$#00");
    send_text("-");
    assert_string_equal(read_text(2 * SECONDS), "");
    assert_reply("qAttached", "1");
}

TEST(a_blocked_lldb_gets_one_more_byte_after_its_handshake)
{
    BOOT(SPIN);
    send_packet("QStartNoAckMode");
    assert_string_equal(read_text(1500 * MILLISECONDS), "+$#00+");
    send_text("-");
    assert_string_equal(read_text(2 * SECONDS), "");
    assert_reply("qAttached", "1");
}

TEST(the_led_blinks_until_a_client_sends_a_packet)
{
    BOOT(SPIN);
    fake_board_run(100 * MILLISECONDS);
    assert_true(fake_board.is_led_blinking);
    assert_trap("?", 0x11000);
    assert_false(fake_board.is_led_blinking);
}

TEST(without_wait_the_program_starts_if_no_client_answers)
{
    fake_board_power_on(spinning_program, sizeof spinning_program, false);
    read_text(1 * SECONDS);
    assert_stop("?", "T05", 0x11004);
}

TEST(without_wait_the_program_stays_halted_for_a_client_that_answers)
{
    fake_board_power_on(spinning_program, sizeof spinning_program, false);
    read_boot_marker();
    send_text("-");
    read_reply();
    fake_board_run(1 * SECONDS);
    assert_trap("?", 0x11000);
}

TEST(the_stop_reason_is_that_of_the_last_stop)
{
    BOOT(NOP, UDF);
    assert_stop("c", "T04", 0x11004);
    assert_stop("?", "T04", 0x11004);
}

TEST(the_program_counts_as_attached_to)
{
    BOOT(SPIN);
    assert_each_reply("1", "qAttached", "qAttached:1");
}

TEST(extended_mode_is_accepted)
{
    BOOT(SPIN);
    assert_ok("!");
}

TEST(vrun_restarts_the_program)
{
    BOOT(SELF_MODIFYING_PROGRAM);
    assert_trap("c", 0x11008);
    assert_starts_with(send_request("vRun;"), "T05");
    assert_restarted();
}

TEST(vkill_restarts_the_program)
{
    BOOT(SELF_MODIFYING_PROGRAM);
    assert_trap("c", 0x11008);
    assert_ok("vKill;a410");
    assert_restarted();
}

TEST(k_restarts_the_program_and_reports_sigkill)
{
    BOOT(SELF_MODIFYING_PROGRAM);
    assert_trap("c", 0x11008);
    assert_reply("k", "X09");
    assert_restarted();
}

TEST(monitor_reset_restarts_the_program)
{
    BOOT(SELF_MODIFYING_PROGRAM);
    assert_trap("c", 0x11008);
    assert_monitor_ok("reset");
    assert_restarted();
}

TEST(detach_removes_the_breakpoints_and_runs_the_program)
{
    BOOT(NOP, NOP, SPIN);
    assert_each_reply("OK", "Z0,11004,4", "D");
    assert_string_equal(read_text(100 * MILLISECONDS), "");
    assert_stop("?", "T05", 0x11008);
}

TEST(a_fault_after_detach_waits_silently_for_the_next_client)
{
    BOOT(NOP, UDF);
    assert_ok("D");
    assert_string_equal(read_text(100 * MILLISECONDS), "");
    assert_stop("?", "T04", 0x11004);
}
