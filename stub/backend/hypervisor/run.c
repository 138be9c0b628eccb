#include "backend/hypervisor/run.h"

#include "arch/hyp/debug.h"
#include "arch/hyp/guest.h"
#include "arch/hyp/report.h"
#include "arch/hyp/switch.h"
#include "arch/hyp/syndrome.h"
#include "arch/hyp/wait.h"
#include "backend/hypervisor/code_scan.h"
#include "backend/hypervisor/intc.h"
#include "backend/hypervisor/lock.h"
#include "backend/hypervisor/mmio_trap.h"
#include "backend/hypervisor/other_cores.h"
#include "backend/hypervisor/sample_timer.h"
#include "backend/hypervisor/tick.h"
#include "backend/hypervisor/trap_guard.h"
#include "backend/hypervisor/vector_catch.h"
#include "backend/hypervisor/virtual_level.h"
#include "board/virtual/input.h"
#include "board/virtual/vcounter.h"
#include "board/virtual/vuart.h"
#include "port/board.h"
#include "port/callbacks.h"
#include "port/device_trace.h"
#include "port/observed_run.h"
#include "uart/uart.h"

#define HVC_LENGTH 4

static bool needs_tick(const struct core *core)
{
    return vuart_has_output() || input_has_block() || intc_must_poll_serial(core) ||
           device_tracer.is_flush_due ||
           (observed_run.parked_core_mask && get_other_cores(core));
}

static void prepare_entry(struct core *core, enum run_mode mode)
{
    bool is_virtual = level_is_virtual();
    word_t traps = trap_guard_hcr;

    board_release_uart();
    vcounter_load(core->number);
    if (!is_virtual && core->is_at_virtual_level)
        virtual_level_end(core);
    if (!is_virtual)
        traps |= vector_catch_update(core, mode);
    debug_load(&core->debug_slots, !is_step(mode));
    if (!core->is_ticking && needs_tick(core))
        tick_start(core);

    word_t hcr = HCR_GUEST_STATE | HCR_STAGE_2 | HCR_SET_WAY_CLEANS;
    hcr |= intc_prepare_entry(core, mode) | (is_step(mode) ? 0 : traps);
    // A native WFI would end at the stub's tick, and would never end in a step.
    if (core->is_ticking || is_step(mode) || must_preserve_wait())
        hcr |= HCR_TRAP_WFI;
    if (hcr != core->hcr)
        write_hcr(core->hcr = hcr);
    if (is_virtual)
        virtual_level_enter(core, mode);
}

// Returns whether an interrupt is still the reason for the exit. One that follows the
// entry to a vector stays pending.
static bool finish_exit(struct core *core, bool is_interrupt)
{
    unpack_frame();
    if (!core->is_at_virtual_level)
        return is_interrupt;
    level_leave(&core->level_exception);
    return is_interrupt && !core->level_exception.kind;
}

// A conditional instruction may trap even though its condition fails. Any other need
// not be read, and only its length and flags are set.
static bool decode_trapped_insn(word_t syndrome, struct insn *insn)
{
    if (!is_unconditional(syndrome, cpu->status))
        return cpu_decode(insn);
    insn->length = syndrome & SYNDROME_32_BITS ? 4 : 2;
    insn->flags = 0;
    return true;
}

static bool emulate_trapped_insn(struct core *core, word_t syndrome)
{
    struct insn insn;
    if (!decode_trapped_insn(syndrome, &insn))
        return false;
    if (!(insn.flags & INSN_SKIPPED)) {
        core->is_asleep = get_syndrome_class(syndrome) == CLASS_WAIT;
        if (!core->is_asleep && !vcounter_emulate(syndrome) &&
            !guest_emulate_sysreg(syndrome))
            return false;
    }
    cpu_skip(&insn);
    return true;
}

static bool handle_breakpoint(struct core *core, struct event *event)
{
    if (!vector_catch_is_near(core))
        return report_event(event, EVENT_TRAP);
    if (vector_catch_check(core, event))
        return true;
    return !vector_catch_step_over(core) && report_event(event, EVENT_TRAP);
}

static bool finish_step(struct core *core, struct event *event)
{
    core->vector_catch.entering = NO_ADDRESS;
    if (vector_catch_is_near(core)) {
        if (vector_catch_check(core, event))
            return true;
        vector_catch_step_over(core);
    }
    return report_event(event, EVENT_TRAP);
}

static bool dispatch_trap(struct core *core, enum run_mode mode, struct event *event)
{
    word_t syndrome = read_syndrome();
    enum guard_result guard_result = trap_guard_check(syndrome, mode, event);

    if (guard_result != GUARD_UNRELATED)
        return guard_result == GUARD_REPORTED;
    switch (get_syndrome_class(syndrome)) {
    case CLASS_BREAKPOINT:
    case CLASS_BKPT:
    case CLASS_BRK:
        return handle_breakpoint(core, event);
    case CLASS_STEP:
        return finish_step(core, event);
    case CLASS_WATCHPOINT:
        event->address = read_fault_address();
        return report_event(event, EVENT_WATCH_BEFORE);
    case CLASS_DATA:
        return mmio_trap_handle(syndrome, event);
    case CLASS_FETCH:
        event->vector = EXCEPTION_FETCH | EXCEPTION_SYNTHETIC;
        return vector_catch_check(core, event) ||
               (!guest_release_vector_page() &&
                report_fault(event, FAULT_FETCH, cpu->pc));
    case CLASS_SYSTEM64:
        if (is_mmu_register_write(syndrome)) // the caller steps it
            return report_event(event, EVENT_TRAP);
        __attribute__((fallthrough));
    case CLASS_WAIT:
    case CLASS_CP14:
    case CLASS_CP15:
    case CLASS_CP15_64:
        if (emulate_trapped_insn(core, syndrome))
            return false;
        break;
    case CLASS_HVC32:
    case CLASS_HVC64:
        cpu->pc -= HVC_LENGTH;
        break;
    default:
        break;
    }
    return virtual_level_handle_undefined(event);
}

static bool handle_trap(struct core *core, enum run_mode mode, struct event *event)
{
    if (!core->is_at_virtual_level)
        return dispatch_trap(core, mode, event);
    bool has_event = core->level_exception.kind
                         ? virtual_level_handle_exception(core, event)
                         : !code_scan_handle_trap(read_syndrome()) &&
                               dispatch_trap(core, mode, event);
    if (has_event)
        virtual_level_check_event(event);
    return has_event;
}

static bool handle_interrupt(struct core *core, enum run_mode mode, struct event *event)
{
    intc_clear_ipi(core->number);
    if (tick_has_expired()) {
        tick_stop(core);
        vuart_poll_output();
        if (device_tracer.is_flush_due && device_tracer.is_flush_due())
            return report_event(event, EVENT_SERIAL);
    }
    if (core->number == selected_core && (pl011.has_byte() || input_refill_fifo()))
        return report_event(event, EVENT_SERIAL);
    return intc_on_interrupt(core, mode, event);
}

static bool run_at_full_speed(struct core *core, enum run_mode mode,
                              struct event *event)
{
    bool is_smp = mode == RUN_ALL_CORES && core->is_running;
    do {
        prepare_entry(core, mode);
        pack_frame();
        if (is_smp)
            smp_unlock(core->number);
        bool is_interrupt = true;
        if (sampling.on_timer)
            sample_timer_before_entry(core);
        if (core->is_asleep)
            wait_for_interrupt();
        else
            is_interrupt = hyp_enter_guest(&core->frame);
        unsigned isr = read_isr();
        if (sampling.on_timer)
            sample_timer_after_exit(core, is_interrupt);
        if (is_smp) {
            smp_lock(core->number);
            cpu = &core->frame.state;
        }
        vector_catch_end_run(core);
        is_interrupt = finish_exit(core, is_interrupt);
        if (is_interrupt && sampling.on_timer)
            sample_timer_on_interrupt(core);
        if (is_interrupt ? handle_interrupt(core, mode, event)
                         : !intc_on_trap(core, isr) && handle_trap(core, mode, event))
            return true;
        if (callbacks.has_pending_input()) // received while sending console output
            return report_event(event, EVENT_SERIAL);
    } while (is_smp ? are_all_cores_running
                    : mode == RUN_ONE_CORE || !get_other_cores(core) ||
                          !must_start_other_cores(core));
    return false;
}

// The step may also end in a trap that emulates the instruction, or with an interrupt
// just after the instruction.
static bool run_step(struct core *core, enum run_mode mode, struct event *event)
{
    word_t start_pc = cpu->pc;
    bool has_hw_step = cpu_has_hw_step();
    for (;;) {
        prepare_entry(core, mode);
        if (has_hw_step)
            hw_step_begin();
        pack_frame();
        bool is_interrupt = finish_exit(core, hyp_enter_guest(&core->frame));
        bool is_done = has_hw_step && hw_step_end();

        if (!is_interrupt && handle_trap(core, mode, event))
            return true;
        if (cpu->pc != start_pc || (is_interrupt && is_done))
            return finish_step(core, event);
        if (is_interrupt && handle_interrupt(core, mode, event))
            return true;
    }
}

bool core_run(struct core *core, enum run_mode mode, struct event *event)
{
    intc_begin_run(mode);
    return is_step(mode) ? run_step(core, mode, event)
                         : run_at_full_speed(core, mode, event);
}
