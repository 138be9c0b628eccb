#include "backend/hypervisor/smp.h"

#include "arch/hyp/guest.h"
#include "arch/hyp/switch.h"
#include "arch/hyp/wait.h"
#include "backend/hypervisor/core_init.h"
#include "backend/hypervisor/intc.h"
#include "backend/hypervisor/ipi.h"
#include "backend/hypervisor/lock.h"
#include "backend/hypervisor/other_cores.h"
#include "backend/hypervisor/run.h"
#include "backend/hypervisor/sample_timer.h"
#include "backend/hypervisor/secondary.h"
#include "backend/hypervisor/tick.h"
#include "backend/hypervisor/trap_guard.h"
#include "board/virtual/vclocks.h"
#include "port/board.h"

_Alignas(16) uint8_t idle_stacks[CPU_MAX_CORES][STUB_STACK_SIZE];

static word_t main_stack_pointer; // while the main stack moves to next_core
static unsigned next_core;

static struct core *volatile first_to_stop;
static struct event *first_event;

static void end_core_run(struct core *core)
{
    if (core->is_asleep && must_preserve_wait())
        sample_timer_save_wait(core);
    core->is_asleep = false;
}

// ---- Running and stopping together ----

// Call it with the lock held. Only the first event is reported. Any other recurs when
// its core resumes, because PC is still on the instruction that caused it.
static void run_with_others(struct core *core)
{
    struct event event;
    cpu = &core->frame.state;
    core->is_running = true;
    if (must_preserve_wait())
        sample_timer_begin_run(core, RUN_ALL_CORES);
    if (core_run(core, RUN_ALL_CORES, &event) && are_all_cores_running) {
        are_all_cores_running = false;
        first_to_stop = core;
        *first_event = event;
        for (unsigned other = 0; other < CPU_MAX_CORES; other++) {
            if (other != core->number && cores[other].is_running)
                intc_send_ipi(other);
        }
    }
    end_core_run(core);
    core->is_running = false;
    if (core->number != selected_core)
        intc_send_ipi(selected_core); // which may be waiting in run_all
}

static void run_all(struct core *core, struct event *event)
{
    first_event = event;
    smp_lock(core->number);
    are_all_cores_running = true;
    for (unsigned other = 0; other < CPU_MAX_CORES; other++) {
        if (get_other_cores(core) & BIT(other))
            intc_send_ipi(other);
    }
    run_with_others(core);
    smp_unlock(core->number);

    for (unsigned other = 0; other < CPU_MAX_CORES; other++) {
        while (cores[other].is_running)
            ipi_wait(core->number);
    }
    // The last to halt may still hold the lock.
    smp_lock(core->number);
    smp_unlock(core->number);
    cpu = &core->frame.state;
    cpu_select_core(first_to_stop->number);
}

// ---- The cores that are not selected ----

void smp_reset(word_t code_address, bool is_secure)
{
    started_cores = BIT(0);
    woken_cores = 0;
    secure_entry = is_secure ? code_address : NO_ADDRESS;
    for (unsigned number = 1; is_secure && number < CPU_MAX_CORES; number++)
        ipi_wake_parked_core(number);
}

static void start_core(struct core *core)
{
    cpu = &core->frame.state;
    if (secure_entry != NO_ADDRESS) {
        guest_reset(secure_entry, true);
    } else {
        guest_reset(secondary_get_entry(core->number), false);
        secondary_acknowledge(core->number);
    }
    started_cores |= BIT(core->number);
    woken_cores &= ~BIT(core->number);
}

static void join_run(struct core *core)
{
    smp_lock(core->number);
    if (are_all_cores_running && is_core_released(core))
        start_core(core);
    if (are_all_cores_running && started_cores & BIT(core->number))
        run_with_others(core);
    smp_unlock(core->number);
}

static _Noreturn void run_idle_loop(void)
{
    struct core *core = &cores[get_core_number()];
    for (;;) {
        tick_stop(core);
        if (selected_core == core->number) {
            smp_barrier();
            hyp_resume_stack(main_stack_pointer);
        }

        if (are_all_cores_running &&
            (started_cores & BIT(core->number) || is_core_released(core))) {
            join_run(core);
        } else {
            if (are_all_cores_running && woken_cores & BIT(core->number))
                tick_start(core);
            ipi_wait(core->number);
        }
    }
}

void smp_secondary_main(void)
{
    core_init();
    run_idle_loop();
}

// ---- The selected core ----

// Starts the cores of a program that never runs for long enough to let them join: one
// that is only stepped, or that keeps hitting a breakpoint.
static void start_released_cores(void)
{
    unsigned own_number = selected_core;
    for (unsigned other = 0; other < CPU_MAX_CORES; other++) {
        if (is_core_released(&cores[other])) {
            cpu_select_core(other);
            start_core(&cores[other]);
            cpu_select_core(own_number);
        }
    }
}

// The cores take turns to resume slightly before the rest. Otherwise one that keeps
// hitting a breakpoint could stop the others every time, before they had run at all.
static void select_first_to_run(void)
{
    static unsigned first;
    do
        first = (first + 1) % CPU_MAX_CORES;
    while (!(started_cores & BIT(first)));
    cpu_select_core(first);
    start_released_cores();
    tick_start_short(&cores[first]);
}

// With one core, this is only a call of core_run.
void cpu_run(enum run_mode mode, struct event *event)
{
    if (!is_step(mode)) {
        guest_scan_image();
        trap_guard_prepare_run();
    }
    if (mode == STEP_IRQ_POLL)
        start_released_cores();
    if (mode == RUN_ALL_CORES && get_other_cores(get_current_core()) &&
        has_other_active_cores(get_current_core()))
        select_first_to_run();
    struct core *core = get_current_core();
    if (must_preserve_wait())
        sample_timer_begin_run(core, mode);
    vclocks_begin_run(mode);
    if (!core_run(core, mode, event))
        run_all(core, event);
    vclocks_end_run(event);
    end_core_run(core);
}

// ---- Selecting a core ----

static _Noreturn void hand_over_main_stack(void)
{
    unsigned next = next_core;
    smp_barrier();
    selected_core = next;
    intc_send_ipi(next);
    run_idle_loop();
}

void cpu_select_core(unsigned core)
{
    unsigned old_core = selected_core;
    if (core == old_core)
        return;
    next_core = core;
    hyp_suspend_stack(&main_stack_pointer, idle_stacks[old_core] + STUB_STACK_SIZE,
                      hand_over_main_stack);
    cpu = &cores[core].frame.state;
    intc_route_serial();
}

// Any interrupt ends a WFI, so all but the serial port's are masked first.
void serial_wait(void)
{
    tick_stop(&cores[get_core_number()]);
    intc_prepare_serial_wait();
    wait_for_interrupt();
}
