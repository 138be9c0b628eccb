// Interrupts that arrive faster than the stub can inject them.
// Features: irq_starvation
#include "support/client.h"

#define INTERRUPT_COUNT 1000

// The handler is at 0x11004, and counts in r1. The main code starts at 0x1100c.
#define BOOT_WITH_INTERRUPTS(count, ...)                         \
    do {                                                         \
        BOOT(B(3), ADD(1, 1, 1), EXCEPTION_RETURN, __VA_ARGS__); \
        fake_cpu.handler_address = 0x11004;                      \
        fake_cpu.pending_interrupt_count = count;                \
    } while (0)

#define COUNT_AND_STOP ADD(0, 0, 1), CMP(0, 100), IF_NOT_EQUAL(B(-2)), BKPT

TEST(the_main_code_and_the_handler_both_make_progress)
{
    BOOT_WITH_INTERRUPTS(INTERRUPT_COUNT, COUNT_AND_STOP);
    assert_trap("c", 0x11018);
    assert_in_range(read_register(1), 3, 100);
}

TEST(a_single_interrupt_causes_no_stepping)
{
    BOOT_WITH_INTERRUPTS(1, COUNT_AND_STOP);
    assert_trap("c", 0x11018);
    assert_in_range(fake_cpu.run_count, 1, 5);
}

TEST(a_spin_loop_is_not_stepped_between_interrupts)
{
    BOOT_WITH_INTERRUPTS(INTERRUPT_COUNT, SPIN);
    send_packet("c");
    interrupt_after(100 * MILLISECONDS);
    assert_register(1, INTERRUPT_COUNT);
}

TEST(stepping_passes_wfi_only_after_an_interrupt)
{
    BOOT_WITH_INTERRUPTS(INTERRUPT_COUNT, WFI, ADD(0, 0, 1), CMP(0, 10),
                         IF_NOT_EQUAL(B(-3)), BKPT);
    assert_trap("c", 0x1101C);
    assert_in_range(read_register(1), 10, 100);
}
