// What QEMU cannot show of the timers: a comparator that matches only on equality,
// accesses that take time, a stop of more than 71 minutes, and the ARM timer.
//
// Links: stub/board/virtual/vtimer.c stub/drivers/timer.c stub/drivers/arm_timer.c
// Flags: -iquote tests/unit/fake_mmio

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "arch/hyp/stage2.h"
#include "board/virtual/vtimer.h"
#include "drivers/arm_timer.h"
#include "drivers/timer.h"

#define PERIPHERAL_BASE 0x20000000 // as in fake_mmio/
#define CHANNEL 1
#define COMPARE (TIMER_COMPARE0 + 4 * CHANNEL)
#define PERIOD_US 1000

static struct {
    uint64_t time_us;
    uint32_t access_time_us, matches, comparators[TIMER_CHANNEL_COUNT];
    uint32_t arm_timer_control;
    bool is_trapped;
} model = {.is_trapped = true};

static void advance_model(uint64_t duration_us)
{
    for (unsigned channel = 0; channel < TIMER_CHANNEL_COUNT; channel++) {
        if (model.comparators[channel] - (uint32_t)model.time_us - 1 < duration_us)
            model.matches |= BIT(channel);
    }
    model.time_us += duration_us;
}

uint32_t mmio_read(word_t offset)
{
    advance_model(model.access_time_us);
    if (offset == ARM_TIMER_CONTROL)
        return model.arm_timer_control;
    if (offset == TIMER_MATCHED)
        return model.matches;
    if (offset < TIMER_COMPARE0)
        return model.time_us >> (offset == TIMER_COUNT ? 0 : 32);
    return model.comparators[(offset - TIMER_COMPARE0) / 4];
}

void mmio_write(word_t offset, uint32_t value)
{
    advance_model(model.access_time_us);
    if (offset == ARM_TIMER_CONTROL)
        model.arm_timer_control = value;
    else if (offset == TIMER_MATCHED)
        model.matches &= ~value;
    else if (offset < TIMER_END)
        model.comparators[(offset - TIMER_COMPARE0) / 4] = value;
}

enum fault_reason mmio_pass_through(struct mmio_access *access)
{
    if (access->is_write)
        mmio_write(access->offset, access->value);
    else
        access->value = mmio_read(access->offset);
    return FAULT_NONE;
}

void stage2_map(word_t start, word_t size, enum stage2_mapping mapping)
{
    (void)start, (void)size;
    model.is_trapped = mapping == STAGE2_TRAPPED;
}

static uint32_t access_as_program(word_t offset, bool is_write, uint32_t value)
{
    struct mmio_access access = {offset, value, UINT32_MAX, is_write, false};

    if (model.is_trapped)
        vtimer_handle_first_access(PERIPHERAL_BASE + offset);
    (model.is_trapped ? vtimer_access : mmio_pass_through)(&access);
    return access.value;
}

static uint32_t read_program_count(void)
{
    return access_as_program(TIMER_COUNT, false, 0);
}

static void start_program(uint32_t access_time_us)
{
    model.access_time_us = access_time_us;
    model.time_us = UINT32_MAX - 5 * PERIOD_US; // the low word wraps during the test
    timer_park_comparator(1);
    timer_park_comparator(3);
    model.matches = 0;
    vtimer_reset();
    advance_model(100);
    vtimer_resume();
    vtimer_request_trap(false);
}

static void stop_program(uint64_t duration_us)
{
    vtimer_pause();
    advance_model(duration_us);
    vtimer_resume();
    vtimer_request_trap(false);
}

static void test_page_is_trapped_only_after_a_stop(void **state)
{
    (void)state;
    start_program(0);
    stop_program(12345); // which the program cannot notice
    uint32_t count = read_program_count();
    assert_false(model.is_trapped);
    stop_program(12345);
    assert_true(model.is_trapped);
    assert_int_equal(read_program_count(), count);
    start_program(0);
    assert_int_equal(read_program_count(), (uint32_t)model.time_us);
    assert_false(model.is_trapped);
}

// Each stop begins `lead_us` before the deadline, so that some race with the match.
static void check_ticks(uint32_t access_time_us, uint64_t stop_us)
{
    start_program(access_time_us);
    uint32_t deadline = read_program_count();
    for (uint32_t lead_us = 0; lead_us < 40; lead_us++) {
        deadline += PERIOD_US;
        access_as_program(COMPARE, true, deadline);
        access_as_program(TIMER_MATCHED, true, BIT(CHANNEL));
        advance_model(deadline - lead_us - read_program_count());
        stop_program(stop_us);
        for (unsigned i = 0; i < 100 && !(model.matches & BIT(CHANNEL)); i++)
            advance_model(1);
        assert_true(model.matches & BIT(CHANNEL));
        assert_in_range(read_program_count() - deadline, 0, 100);
        assert_int_equal(access_as_program(COMPARE, false, 0), deadline);
    }
}

static void test_no_match_is_lost_or_early(void **state)
{
    (void)state;
    for (uint32_t access_time_us = 1; access_time_us <= 3; access_time_us++) {
        check_ticks(access_time_us, 10 * PERIOD_US);
        check_ticks(access_time_us, 3ULL << 32);
    }
}

static void test_stepping_reaches_a_deadline_exactly(void **state)
{
    (void)state;
    start_program(1);
    uint32_t deadline = read_program_count() + PERIOD_US;
    access_as_program(COMPARE, true, deadline);
    vtimer_pause();
    for (unsigned i = 0; i < 100 && !(model.matches & BIT(CHANNEL)); i++) {
        advance_model(3 * PERIOD_US);
        vtimer_advance_poll();
    }
    assert_true(model.matches & BIT(CHANNEL));
    assert_int_equal(read_program_count(), deadline);
}

static void test_debugger_accesses_control_of_paused_arm_timer(void **state)
{
    (void)state;
    uint32_t value = 0;

    model.arm_timer_control = 0xF902A2;
    assert_false(arm_timer_access_saved_control(ARM_TIMER_CONTROL, false, &value));
    arm_timer_pause();
    assert_true(arm_timer_access_saved_control(ARM_TIMER_CONTROL, false, &value));
    assert_int_equal(value, 0xF902A2);
    value = 0x3E00A2;
    assert_true(arm_timer_access_saved_control(ARM_TIMER_CONTROL, true, &value));
    assert_int_equal(model.arm_timer_control, 0x3E0022);
    arm_timer_resume();
    assert_int_equal(model.arm_timer_control, 0x3E00A2);
}

static void test_arm_timer_is_disabled_while_paused(void **state)
{
    (void)state;
    model.arm_timer_control = 0xF902A2;
    arm_timer_pause();
    assert_int_equal(model.arm_timer_control, 0xF90022);
    arm_timer_resume();
    assert_int_equal(model.arm_timer_control, 0xF902A2);

    arm_timer_pause();
    arm_timer_reset();
    arm_timer_resume();
    assert_int_equal(model.arm_timer_control, 0x3E0020);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_page_is_trapped_only_after_a_stop),
        cmocka_unit_test(test_no_match_is_lost_or_early),
        cmocka_unit_test(test_stepping_reaches_a_deadline_exactly),
        cmocka_unit_test(test_debugger_accesses_control_of_paused_arm_timer),
        cmocka_unit_test(test_arm_timer_is_disabled_while_paused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
