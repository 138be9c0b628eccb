// `monitor check` (docs/checker.md). With the host's 64-bit word_t, the checker names
// registers and aligns the stack as for AArch64.
#include "support/client.h"

#define VIOLATION "Calling convention broken: the function at 0x11008 "

// Calls the function at 0x11008, and stops at 0x11004 after it.
#define CHECK_FUNCTION(...)             \
    do {                                \
        BOOT(BL(2), BKPT, __VA_ARGS__); \
        assert_monitor_ok("check on");  \
    } while (0)

static void assert_no_violation(void)
{
    assert_trap("c", 0x11004);
    assert_console("");
}

TEST(a_function_may_change_scratch_registers_and_those_that_it_saves)
{
    CHECK_FUNCTION(PUSH(BIT(4) | BIT(LR)), MOV(3, 1), MOV(4, 1), MOV(12, 1),
                   POP(BIT(4) | BIT(PC)));
    assert_no_violation();
}

TEST(a_clobbered_register_stops_on_the_return)
{
    CHECK_FUNCTION(MOV(5, 9), BX(LR));
    assert_trap("c", 0x1100C);
    assert_console(VIOLATION "did not restore x5: 0x0 at entry, 0x9 now.\n");
}

TEST(a_quiet_check_stops_without_a_message)
{
    CHECK_FUNCTION(MOV(5, 9), BX(LR));
    assert_monitor_ok("check quiet on");
    assert_trap("c", 0x1100C);
    assert_console("");
}

TEST(the_check_stays_on_across_run)
{
    CHECK_FUNCTION(MOV(5, 9), BX(LR));
    assert_ok("vKill;1");
    assert_trap("vRun;", 0x11000);
    assert_trap("c", 0x1100C);
}

TEST(the_bad_return_has_not_executed_or_been_recorded)
{
    CHECK_FUNCTION(PUSH(BIT(LR)), MOV(5, 9), POP(BIT(PC)));
    assert_monitor_ok("record on");
    assert_trap("c", 0x11010);
    assert_register(SP, 0x11000 - 4);
    assert_trap("bs", 0x1100C);
}

TEST(why_lists_every_violation_of_the_stop)
{
    CHECK_FUNCTION(MOV(4, 1), MOV(11, 2), SUB(SP, SP, 8), BX(LR));
    assert_trap("c", 0x11014);
    take_console_text();
    assert_monitor_ok("check why");
    assert_console("function=0x11008 register=x4 entry=0x0 now=0x1\n"
                   "function=0x11008 register=x11 entry=0x0 now=0x2\n"
                   "function=0x11008 register=sp entry=0x11000 now=0x10ff8\n");
}

TEST(continuing_does_not_blame_the_callers)
{
    CHECK_FUNCTION(PUSH(BIT(LR)), BL(2), POP(BIT(PC)), MOV(5, 9), BX(LR));
    assert_trap("c", 0x11018);
    take_console_text();
    assert_no_violation();
}

TEST(a_function_that_loses_lr_is_reported)
{
    CHECK_FUNCTION(BL(2), BX(LR), BX(LR));
    assert_trap("c", 0x1100C);
    assert_console(VIOLATION
                   "is about to return to 0x1100c, but should go to 0x11004.\n");
}

TEST(an_overwritten_return_address_is_reported)
{
    CHECK_FUNCTION(PUSH(BIT(LR)), MOV(0, DATA), STR(0, SP, 0), POP(BIT(PC)));
    assert_trap("c", 0x11014);
    assert_console(VIOLATION
                   "is about to return to 0x12000, but should go to 0x11004.\n");
}

TEST(a_return_that_pops_the_wrong_word_is_reported)
{
    CHECK_FUNCTION(MOV(0, DATA), PUSH(BIT(0) | BIT(LR)), POP(BIT(PC)));
    assert_trap("c", 0x11010);
    assert_contains(take_console_text(), "return to 0x12000, but should go to 0x11004");
}

TEST(a_return_that_skips_a_caller_is_reported)
{
    CHECK_FUNCTION(PUSH(BIT(LR)), BL(2), UDF, POP(BIT(PC)));
    assert_trap("c", 0x11014);
    assert_contains(take_console_text(), "return to 0x11004, but should go to 0x11010");
}

TEST(a_return_through_another_register_is_checked)
{
    CHECK_FUNCTION(MOV_REGISTER(1, LR), MOV(4, 1), BX(1));
    assert_trap("c", 0x11010);
    assert_contains(take_console_text(), "did not restore x4");
}

TEST(a_tail_call_is_reported_as_the_function_called_first)
{
    CHECK_FUNCTION(ADD(1, PC, 0), BX(1), MOV(4, 1), BX(LR));
    assert_trap("c", 0x11014);
    assert_contains(take_console_text(), VIOLATION "did not restore x4");
}

TEST(a_call_that_sets_lr_by_a_move_is_checked)
{
    BOOT(ADD(1, PC, 8), MOV_REGISTER(LR, PC), BX(1), BKPT, MOV(4, 1), BX(LR));
    assert_monitor_ok("check on");
    assert_trap("c", 0x11014);
}

TEST(longjmp_is_not_a_violation)
{
    BOOT(BL(5), // setjmp
         CMP(0, 0), IF_EQUAL(BL(2)), BKPT,
         B(3), // the function that calls longjmp
         MOV_REGISTER(1, LR), BX(LR), MOV(0, 1), MOV(4, 1), MOV_REGISTER(LR, 1),
         BX(LR));
    assert_monitor_ok("check on");
    assert_trap("c", 0x1100C);
    assert_console("");
}

// Swaps SP and LR with r1 and r2.
#define SWITCH_TASKS                                                                   \
    MOV_REGISTER(0, SP), MOV_REGISTER(SP, 1), MOV_REGISTER(1, 0), MOV_REGISTER(0, LR), \
        MOV_REGISTER(LR, 2), MOV_REGISTER(2, 0), BX(LR)

TEST(a_task_switch_that_loses_a_register_is_reported_when_the_task_resumes)
{
    CHECK_FUNCTION(SWITCH_TASKS, MOV(5, 9), BL(-8)); // the second task, at 0x11024
    write_register(1, 0x11000 - 64);
    write_register(2, 0x11024);
    assert_trap("c", 0x11020);
    assert_register(LR, 0x11004);
    assert_console(VIOLATION "did not restore x5: 0x0 at entry, 0x9 now.\n");
}

TEST(an_sp_from_a_wrong_frame_pointer_is_not_a_task_switch)
{
    CHECK_FUNCTION(MOV_REGISTER(SP, 11), BX(LR));
    write_register(11, 0x11000 + 64);
    assert_trap("c", 0x1100C);
    assert_contains(take_console_text(), "sp: 0x11000 at entry, 0x11040 now");
}

TEST(an_sp_within_the_frame_of_its_function_is_not_a_task_switch)
{
    CHECK_FUNCTION(SUB(SP, SP, 16), ADD(0, SP, 8), MOV_REGISTER(SP, 0), BX(LR));
    assert_trap("c", 0x11014);
    assert_contains(take_console_text(), "sp: 0x11000 at entry, 0x10ff8 now");
}

TEST(a_function_that_changes_the_mode_is_not_checked)
{
    CHECK_FUNCTION(MSR(MODE_IRQ), MOV(SP, DATA), MSR(MODE_SVC), MOV(4, 1), BX(LR));
    assert_no_violation();
}

TEST(the_conditional_local_call_of_libgcc_is_not_checked)
{
    BOOT(CMP(0, 0), IF_EQUAL(BL(2)), BKPT, MOV(4, 1), BX(LR));
    write_register(12, 0x7FF);
    assert_monitor_ok("check on");
    assert_trap("c", 0x11008);
}

TEST(a_system_call_inside_a_function_is_not_a_violation)
{
    CHECK_FUNCTION(SVC(0), BX(LR), EXCEPTION_RETURN);
    fake_cpu.handler_address = 0x11010;
    assert_no_violation();
}

TEST(a_handler_may_end_by_restoring_cpsr_and_popping_pc)
{
    const uint32_t msr_cpsr_r1 = 0xE129F001;

    CHECK_FUNCTION(PUSH(BIT(0)), msr_cpsr_r1, POP(BIT(PC)), NOP, BKPT);
    write_register(0, 0x11018); // the interrupted instruction
    write_register(1, MODE_SVC);
    assert_trap("c", 0x11018);
    assert_console("");
}

TEST(recursion_may_be_deeper_than_the_shadow_stack)
{
    CHECK_FUNCTION(PUSH(BIT(LR)), ADD(0, 0, 1), CMP(0, 300), IF_NOT_EQUAL(BL(-3)),
                   POP(BIT(PC)));
    assert_no_violation();
}

TEST(alignment_is_checked_only_on_request)
{
    CHECK_FUNCTION(BX(LR));
    write_register(SP, 0x10FFC);
    assert_no_violation();
    assert_monitor_ok("check align on");
    assert_trap("c11000", 0x11000);
    assert_contains(take_console_text(), VIOLATION "is called with SP 0x10ffc");
}

TEST(an_exempt_function_is_not_checked)
{
    CHECK_FUNCTION(MOV(5, 9), BX(LR));
    assert_monitor_ok("check exempt 0x11008");
    assert_no_violation();
}

TEST(at_most_16_functions_are_exempt)
{
    BOOT(SPIN);
    for (unsigned i = 0; i < 16; i++)
        assert_monitor_ok(format_string("check exempt %x", DATA + 4 * i));
    assert_monitor_ok("check exempt 12000"); // already exempt
    assert_string_equal(run_monitor("check exempt 11000"), "");
    assert_starts_with(take_console_text(), "At most 16 functions can be exempt.\n");
}

TEST(a_jump_by_gdb_ends_the_calls_in_progress)
{
    CHECK_FUNCTION(MOV(5, 9), NOP, BX(LR));
    assert_trap("s", 0x11008);
    assert_trap("s", 0x1100C);
    write_register(PC, 0x11010);
    assert_no_violation();
}

TEST(check_off_ends_the_checks)
{
    CHECK_FUNCTION(MOV(5, 9), BX(LR));
    assert_monitor_ok("check off");
    assert_no_violation();
}

TEST(a_new_client_starts_with_the_check_off)
{
    CHECK_FUNCTION(MOV(5, 9), BX(LR));
    assert_trap("?", 0x11000);
    assert_no_violation();
}

TEST(invalid_check_commands_print_the_usage)
{
    static const char *const commands[] = {"check", "check why not", "check align",
                                           "check align 8", "check exempt main"};

    BOOT(SPIN);
    for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
        assert_string_equal(run_monitor(commands[i]), "");
        assert_starts_with(take_console_text(), "Usage: monitor check on|off");
    }
}
