#include "board/virtual/vclocks.h"

#include "board/virtual/vcounter.h"
#include "board/virtual/vlocal_timer.h"
#include "board/virtual/vtimer.h"
#include "drivers/arm_timer.h"
#include "drivers/watchdog.h"
#include "port/observed_run.h"

static bool is_in_run, is_in_exchange;
static bool is_stopped;       // every clock is paused
static bool is_timer_stepped; // the system timer stays paused during this run
static bool is_counter_paused;

static void pause_counter(void)
{
    if (!is_counter_paused)
        vcounter_pause();
    is_counter_paused = true;
}

static void resume_counter(void)
{
    is_counter_paused = false;
    vcounter_resume();
}

static void stop_clocks(void)
{
    vtimer_pause();
    if (is_stopped)
        return;
    is_stopped = true;
    pause_counter();
    vlocal_timer_pause();
    arm_timer_pause();
}

static void start_clocks(void)
{
    is_stopped = false;
    arm_timer_resume();
    vlocal_timer_resume();
    resume_counter();
}

void vclocks_reset(void)
{
    vtimer_reset();
    vcounter_reset();
}

// Within a run, other cores may still be reading the generic timer.
void vclocks_pause(void)
{
    is_in_exchange = true;
    vtimer_update_deadlines();
    if (!is_in_run)
        stop_clocks();
    else if (vtimer_has_deadlines())
        vtimer_pause();
    watchdog_pause();
}

void vclocks_resume(void)
{
    is_in_exchange = false;
    watchdog_resume();
    if (is_stopped)
        start_clocks();
    if (!is_timer_stepped)
        vtimer_resume();
}

void vclocks_hold_counter(void)
{
    if (is_stopped)
        vcounter_hold();
}

// For STEP_IRQ_MASKED and STEP_IRQ_POLL.
static void step_timer(enum run_mode mode)
{
    vtimer_pause();
    if (mode == STEP_IRQ_POLL)
        vtimer_advance_poll();
    else if (is_stopped) // the client is stepping, and there are no polls
        vtimer_advance_step();
}

void vclocks_begin_run(enum run_mode mode)
{
    is_in_run = true;
    if (is_counter_paused && !is_stopped) {
        resume_counter();
        if (observed_run.holds_counter)
            vcounter_rewind();
    }
    is_timer_stepped = mode >= STEP_IRQ_MASKED && vtimer_has_deadlines();
    if (is_timer_stepped) {
        step_timer(mode);
        return;
    }
    vtimer_resume();
    // A program that is stepped for long may be late to write its first deadline.
    if (mode != STEP_IRQ_MASKED)
        vtimer_request_trap(mode == STEP_IRQ_POLL);
}

void vclocks_end_run(const struct event *event)
{
    is_in_run = false;
    vtimer_update_deadlines();
    if (observed_run.pauses_counter && vcounter_has_deadlines())
        pause_counter();
    if (is_in_exchange)
        stop_clocks();
    else if (event->kind != EVENT_SERIAL && vtimer_has_deadlines())
        vtimer_pause();
}

enum fault_reason vclocks_access_arm_timer(struct mmio_access *access)
{
    arm_timer_resume();
    enum fault_reason reason = mmio_pass_through(access);
    if (is_stopped)
        arm_timer_pause();
    return reason;
}
