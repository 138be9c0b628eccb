// Cores as threads.
#include "support/client.h"

// Core 0 counts in r0 from 0x11000, and core 1 in r1 from 0x11008.
static void boot_two_cores(void)
{
    BOOT(ADD(0, 0, 1), B(-1), ADD(1, 1, 1), B(-1));
    fake_cpu_start_second_core(0x11008);
}

static uint32_t read_thread_register(unsigned thread, unsigned number)
{
    assert_ok("Hg%x", thread);
    return read_register(number);
}

TEST(one_core_is_one_unnamed_thread)
{
    BOOT(SPIN);
    assert_reply("qXfer:threads:read::0,fff", "l<threads><thread id='1'/></threads>");
}

TEST(each_started_core_is_a_named_thread)
{
    boot_two_cores();
    assert_reply("qXfer:threads:read::0,fff",
                 "l<threads><thread id='1' name='core 0'/>"
                 "<thread id='2' name='core 1'/></threads>");
}

TEST(lldb_gets_the_list_from_thread_info)
{
    boot_two_cores();
    assert_reply("qfThreadInfo", "m1,2");
    assert_reply("qsThreadInfo", "l");
}

TEST(only_a_started_core_is_alive)
{
    boot_two_cores();
    assert_each_reply("OK", "T1", "T2");
    assert_each_reply(MALFORMED, "T3", "T5");
}

TEST(h_selects_the_thread_for_register_access)
{
    boot_two_cores();
    assert_int_equal(read_thread_register(2, PC), 0x11008);
    assert_reply("qC", "QC2");
}

TEST(any_thread_and_all_threads_keep_the_selection)
{
    boot_two_cores();
    assert_each_reply("OK", "Hg2", "Hg0", "Hc-1");
    assert_reply("qC", "QC2");
}

TEST(a_stop_reply_names_the_core_that_stopped)
{
    boot_two_cores();
    assert_ok("Z0,1100c,4");
    assert_contains(send_request("vCont;c"), "thread:2;");
    assert_register(PC, 0x1100C);
}

TEST(a_step_moves_only_its_thread)
{
    boot_two_cores();
    assert_starts_with(send_request("s"), "T05"); // GDB learns of the core at a stop
    assert_trap("vCont;s:2;c", 0x1100C);
    assert_int_equal(read_thread_register(1, PC), 0x11004);
}

TEST(scheduler_locking_keeps_the_other_core_halted)
{
    boot_two_cores();
    send_packet("vCont;c:1");
    assert_contains(interrupt_after(10 * MILLISECONDS), "thread:1;");
    assert_int_not_equal(read_thread_register(1, 0), 0);
    assert_int_equal(read_thread_register(2, 1), 0);
}

TEST(stepped_cores_take_turns)
{
    boot_two_cores();
    assert_monitor_ok("check on"); // which steps every instruction of several cores
    send_packet("vCont;c");
    interrupt_after(10 * MILLISECONDS);
    assert_int_not_equal(read_thread_register(1, 0), 0);
    assert_int_not_equal(read_thread_register(2, 1), 0);
}

TEST(a_step_of_a_core_that_a_reset_has_parked_runs_nothing)
{
    boot_two_cores();
    assert_starts_with(send_request("s"), "T05");
    assert_monitor_ok("reset");
    assert_reply("vCont;s:2", "T05thread:2;");
    assert_register(PC, 0x11000);
}

TEST(malformed_thread_requests_are_rejected)
{
    BOOT(SPIN);
    assert_each_reply(MALFORMED, "H", "Hg", "Hx1", "Hg2", "Hg1,", "Hg-2", "T", "Tx",
                      "qXfer:threads:read:annex:0,10", "qXfer:threads:read::0");
}
