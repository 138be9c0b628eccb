// The calling-convention checker (docs/checker.md). It observes every call and return,
// and stops the program on the instruction that violates the convention.

#include "control/slowdown.h"
#include "features/abi_check/call_stack.h"
#include "features/abi_check/handler_time.h"
#include "features/abi_check/parked_cores.h"
#include "features/abi_check/stack_switch.h"
#include "features/common/flow_walk.h"
#include "port/cpu.h"
#include "port/observed_run.h"
#include "server/feature.h"
#include "server/monitor.h"
#include "target/registers.h"
#include "target/stop.h"
#include "transport/console.h"

#define MAX_EXEMPT_FUNCTIONS 16

static bool is_on, checks_alignment;
static bool is_quiet; // the client describes each violation itself
static word_t exempt_functions[MAX_EXEMPT_FUNCTIONS];
static size_t exempt_count;
static struct slowdown_cause slowdown_cause = {.name = "the checker"};

static struct cpu_state state_before_step;
static word_t reported_pc; // its instruction executes unchecked, once

static void reset_checker(void)
{
    task_stacks_clear();
    handler_time_reset();
    violations.count = 0;
    reported_pc = NO_ADDRESS;
}

static bool is_exempt(word_t code_address)
{
    for (size_t i = 0; i < exempt_count; i++)
        if (exempt_functions[i] / 2 == code_address / 2)
            return true;
    return false;
}

static bool is_observed_address(word_t code_address)
{
    struct insn insn;

    return is_exempt(code_address) || (flow_decode(code_address, &insn) &&
                                       (may_switch_stack(insn.bits, code_address & 1) ||
                                        is_timer_access(insn.bits)));
}

static const char *const name_formats[] = {
    [VIOLATION_REGISTER] = sizeof(word_t) == 8 ? "x%u" : "r%u",
    [VIOLATION_SP] = "sp",
    [VIOLATION_PC] = "pc",
    [VIOLATION_ALIGNMENT] = "alignment",
};

static void print_violation(const struct violation *violation)
{
    console_printf("function=0x%w register=", violations.function);
    console_printf(name_formats[violation->kind], violation->number);
    console_printf(" entry=0x%w now=0x%w\n", violation->entry_value,
                   violation->current_value);
}

static void describe_violation(const struct violation *violation)
{
    console_begin_line();
    console_printf("Calling convention broken: the function at 0x%w ",
                   violations.function);
    if (violation->kind == VIOLATION_ALIGNMENT) {
        console_printf("is called with SP 0x%w, which is not a multiple of %u.\n",
                       violation->current_value, (unsigned)STACK_ALIGNMENT);
    } else if (violation->kind == VIOLATION_PC) {
        console_printf("is about to return to 0x%w, but should go to 0x%w.\n",
                       violation->current_value, violation->entry_value);
    } else {
        console_printf("did not restore ");
        console_printf(name_formats[violation->kind], violation->number);
        console_printf(": 0x%w at entry, 0x%w now.\n", violation->entry_value,
                       violation->current_value);
    }
}

static bool on_resume(struct resume *resume)
{
    resume->uses_exit_traps |= is_on;
    observed_run =
        (struct observed_run){.reports_interrupts = is_on, .pauses_counter = is_on};
    violations.count = 0;
    if (cpu->pc != last_stop.pc) // by GDB's `call`, `return` or `jump`
        reset_checker();
    if (is_on) {
        parked_cores_reset();
        slowdown_add_cause(&slowdown_cause);
    }
    return is_on;
}

static void on_change(enum change change)
{
    if (change != CHANGE_WRITE)
        reset_checker();
}

static void plan_run(void)
{
    run_plan.observes_calls = true;
    run_plan.is_observed_address = is_observed_address;
    observed_run.holds_counter = !cpu_info.traps_exceptions && handler_time_must_hold();
    // Exit traps cover one core's code.
    uint32_t active_mask = parked_cores_get_active_mask();
    run_plan.must_step |= (active_mask & ~BIT(cpu_get_selected_core())) != 0;
    observed_run.parked_core_mask = ALL_CORES & ~active_mask;
}

static enum step_result before_step(const struct step *step)
{
    registers_copy_state(&state_before_step, cpu);
    if (is_exempt(step->code_address)) // it may never return to its callers
        task_stacks_get_current()->count = 0;
    if (step->insn.flow == FLOW_SUPERVISOR && !(step->insn.flags & INSN_SKIPPED))
        task_stacks_note_exception(cpu->pc + step->insn.length);
    return STEP_PROCEED;
}

static enum step_result after_step(const struct step *step)
{
    bool was_reported = state_before_step.pc == reported_pc;

    parked_cores_after_step(step);
    if (step->insn.flags & INSN_SKIPPED)
        return STEP_DONE;
    handler_time_after_step(step);
    call_stack_check_step(&step->insn, &state_before_step,
                          (struct check_options){checks_alignment, was_reported});
    if (was_reported)
        reported_pc = NO_ADDRESS;
    if (!violations.count)
        return STEP_DONE;
    *cpu = state_before_step;
    reported_pc = cpu->pc;
    if (!is_quiet)
        describe_violation(&violations.entries[0]);
    stop_with_trap();
    return STEP_STOPPED_BEFORE;
}

// If the injection fails for lack of a handler, the back end must deliver the interrupt
// itself, and report the fault.
static void before_exception(const struct event *event)
{
    if (event->kind == EVENT_INTERRUPT)
        handler_time_note_interrupt();
    observed_run.reports_interrupts = false;
    task_stacks_note_exception(cpu->pc);
}

static void after_exception(void)
{
    observed_run.reports_interrupts = true;
}

static bool add_exempt_function(struct request *arguments)
{
    request_accept(arguments, "0x");
    word_t address = request_read_number(arguments);

    if (!request_is_complete(arguments) || is_exempt(address))
        return request_is_complete(arguments);
    if (exempt_count == MAX_EXEMPT_FUNCTIONS) {
        console_printf("At most %u functions can be exempt.\n", MAX_EXEMPT_FUNCTIONS);
        return false;
    }
    exempt_functions[exempt_count++] = address;
    reset_checker(); // it may already have been called
    return true;
}

static bool run_check_command(struct request *arguments)
{
    if (request_accept(arguments, "why")) {
        for (size_t i = 0; request_is_complete(arguments) && i < violations.count; i++)
            print_violation(&violations.entries[i]);
        return request_is_complete(arguments);
    }
    if (request_accept(arguments, "exempt "))
        return add_exempt_function(arguments);
    if (request_accept(arguments, "align "))
        return monitor_read_switch(arguments, &checks_alignment);
    if (!is_on)
        reset_checker();
    bool has_quiet_prefix = request_accept(arguments, "quiet ");
    if (!monitor_read_switch(arguments, &is_on))
        return false;
    is_quiet = has_quiet_prefix;
    return true;
}

static void on_detach(void)
{
    is_on = checks_alignment = slowdown_cause.is_reported = false;
    observed_run = (struct observed_run){0};
    exempt_count = violations.count = 0;
}

const struct feature abi_check_feature = {
    .monitor_commands =
        (const struct monitor_command[]){
            {"check", "on|off|quiet on|why|align on|align off|exempt ADDRESS",
             "Stop at a return that breaks the calling convention", run_check_command},
            {0}},
    .run_hooks = &(const struct run_hooks){.on_resume = on_resume,
                                           .on_change = on_change,
                                           .plan_run = plan_run,
                                           .before_step = before_step,
                                           .after_step = after_step,
                                           .before_exception = before_exception,
                                           .after_exception = after_exception},
    .on_detach = on_detach,
};
