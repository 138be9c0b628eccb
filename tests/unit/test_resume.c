// The packets c, s, C, S and vCont, Ctrl-C, and the stop reply.
#include "support/client.h"

TEST(a_stop_reply_has_the_signal_five_registers_and_the_thread)
{
    BOOT(MOV(FP, 0xAB), SPIN);
    assert_reply(
        "s", "T05b:ab000000;d:00100100;e:00000000;f:04100100;10:13000000;thread:1;");
}

TEST(continue_runs_at_full_speed)
{
    BOOT(ADD(0, 0, 1), CMP(0, 200), IF_NOT_EQUAL(B(-2)), BKPT);
    assert_trap("c", 0x1100C);
    assert_register(0, 200);
    assert_int_equal(fake_cpu.run_count, 1);
}

TEST(ctrl_c_stops_the_program_with_sigint)
{
    BOOT(NOP, SPIN);
    send_packet("c");
    assert_starts_with(interrupt_after(100 * MILLISECONDS), "T02");
    assert_register(PC, 0x11004);
}

TEST(ctrl_c_while_halted_does_not_stop_the_next_run)
{
    BOOT(NOP, BKPT);
    send_text("\3");
    assert_trap("c", 0x11004);
}

TEST(a_new_client_stops_the_program_and_gets_only_its_own_reply)
{
    BOOT(NOP, SPIN);
    send_packet("c");
    assert_string_equal(read_text(100 * MILLISECONDS), "++");
    assert_reply("qAttached", "1");
    assert_register(PC, 0x11004);
}

TEST(a_resume_may_name_an_address)
{
    BOOT(UDF, NOP, NOP, SPIN);
    assert_ok("Z0,1100c,4");
    assert_trap("s11004", 0x11008);
    assert_trap("S05;11004", 0x11008);
    assert_trap("c11004", 0x1100C);
    assert_trap("C05;11008", 0x1100C);
}

TEST(a_signal_without_a_fault_is_ignored)
{
    BOOT(NOP, NOP, NOP, BKPT);
    fake_cpu.handler_address = DATA;
    assert_trap("S02", 0x11004);
    assert_trap("vCont;S0b:1", 0x11008);
    assert_trap("vCont;C0b", 0x1100C);
}

TEST(vcont_lists_its_actions)
{
    BOOT(SPIN);
    assert_reply("vCont?", "vCont;c;C;s;S;r");
}

TEST(the_first_action_of_vcont_applies)
{
    BOOT(NOP, NOP, BKPT);
    assert_trap("vCont;s:1;c:-1", 0x11004);
    assert_trap("vCont;c", 0x11008);
}

TEST(malformed_resume_requests_run_nothing)
{
    BOOT(NOP, BKPT);
    assert_each_reply(MALFORMED, "cx", "s11004,", "C", "S;11004", "vCont", "vCont;",
                      "vCont;t", "vCont;s:", "vCont;s:2", "vCont;C", "vCont;r11000",
                      "vCont;s;", "vCont;s:1;c:9", "vCont;cc");
    assert_register(PC, 0x11000);
}
