#include "features/abi_check/task_stacks.h"

#include "features/abi_check/stack_switch.h"
#include "port/cpu.h"
#include "port/memory.h"

#define MAX_STACKS 16 // beyond this, the least recently used one is dropped
// After a switch to an unidentified task, an SP further from its top frame is
// another's.
#define MAX_TASK_DISTANCE 128

static struct stack stacks[MAX_STACKS];
static struct stack *recent_stacks[MAX_STACKS]; // the most recently selected first
static struct core {
    struct stack *stack;
    bool may_have_switched; // since its last call or return
} cores[CPU_MAX_CORES];

static struct core *get_core(void)
{
    return &cores[cpu_get_selected_core()];
}

static word_t get_sp(void)
{
    return cpu->r[cpu_info.sp];
}

// An empty stack's SP may be the first address of an unmapped page.
word_t translate_sp(word_t sp)
{
    word_t physical;

    return cpu_translate(sp - 1, false, &physical) ? physical : NO_ADDRESS;
}

// A stack that had no mapping may have been given one since.
static bool is_in_address_space(const struct frame *frame)
{
    return frame->physical_sp == NO_ADDRESS ||
           frame->physical_sp == translate_sp(frame->sp);
}

static bool is_available(const struct stack *stack)
{
    for (unsigned core = 0; core < CPU_MAX_CORES; core++)
        if (cores[core].stack == stack && core != cpu_get_selected_core())
            return false;
    return true;
}

static struct stack *make_current(struct stack *stack)
{
    struct stack *previous = stack;

    for (size_t i = 0; !i || previous != stack; i++) {
        struct stack *next = recent_stacks[i];
        recent_stacks[i] = previous;
        previous = next;
    }
    stack->is_switched_out = false;
    return get_core()->stack = stack;
}

static struct stack *allocate_stack(void)
{
    struct stack *oldest = NULL;

    for (size_t i = 0; i < MAX_STACKS && (!oldest || oldest->count); i++)
        if (is_available(recent_stacks[i]))
            oldest = recent_stacks[i];
    if (oldest)
        oldest->count = 0;
    return oldest;
}

// Finds the stack with a frame that has just returned. Newer frames of a stack other
// than the current one belong to calls that ended unobserved.
static struct stack *find_returning_stack(void)
{
    struct stack *current = get_core()->stack;

    for (size_t i = 0; i < MAX_STACKS; i++) {
        struct stack *stack = recent_stacks[i];
        for (unsigned depth = 0; depth < stack->count; depth++) {
            const struct frame *frame = stack_get_frame(stack, depth);
            if (frame->sp != get_sp() ||
                frame->return_address != cpu_get_code_address() ||
                !is_available(stack) || !is_in_address_space(frame))
                continue;
            if (stack != current)
                stack_pop_frames(stack, depth);
            return stack;
        }
    }
    return NULL;
}

// A call's SP is at or below that of the top frame. A wrong return's may be above it.
static bool may_be_running(struct stack *stack, bool is_call)
{
    const struct frame *top = stack_get_frame(stack, 0);

    return stack->count && !stack->is_switched_out &&
           is_within(get_sp(), top->sp, MAX_TASK_DISTANCE) &&
           (!is_call || get_sp() <= top->sp) && is_available(stack) &&
           is_in_address_space(top);
}

static struct stack *find_nearby_stack(bool is_call)
{
    for (size_t i = 0; i < MAX_STACKS; i++)
        if (may_be_running(recent_stacks[i], is_call))
            return recent_stacks[i];
    return NULL;
}

// Selects the task that was interrupted at this PC and SP, if there is one. Any newer
// frames on its stack are the handler's.
static bool resume_interrupted_task(void)
{
    for (size_t i = 0; i < MAX_STACKS; i++) {
        struct stack *stack = recent_stacks[i];
        for (unsigned depth = 0; depth < stack->count; depth++) {
            struct interruption *point = &stack_get_frame(stack, depth)->interruption;
            if (point->pc != cpu->pc || point->sp != get_sp() || !is_available(stack) ||
                point->physical_sp != translate_sp(get_sp()))
                continue;
            point->pc = 0;
            stack_pop_frames(stack, depth);
            make_current(stack);
            return true;
        }
    }
    return false;
}

struct stack *task_stacks_get_current(void)
{
    return get_core()->stack;
}

struct stack *task_stacks_select(bool is_call)
{
    struct core *core = get_core();

    if (core->stack->count && !core->may_have_switched)
        return core->stack;
    core->may_have_switched = false;

    struct stack *stack = is_call ? NULL : find_returning_stack();
    if (!stack)
        stack = find_nearby_stack(is_call);
    return make_current(stack ? stack : allocate_stack());
}

void task_stacks_check_switch(const struct insn *insn, const struct cpu_state *before)
{
    struct stack *stack = get_core()->stack;
    const struct frame *top = stack_get_frame(stack, 0);
    word_t old_sp = before->r[cpu_info.sp];

    if (!stack->count ||
        !may_switch_stack(insn->bits, before->status & cpu_info.thumb_bit))
        return;
    if (old_sp <= get_sp() && get_sp() <= MAX(top->sp, old_sp)) // within its own frame
        return;
    // In a handler, the top function has only been interrupted.
    stack->is_switched_out = top->context == (before->status & cpu_info.context_bits);
    make_current(allocate_stack());
}

void task_stacks_end_step(const struct insn *insn, const struct cpu_state *before)
{
    if (insn->flags & INSN_EXCEPTION_RETURN)
        get_core()->may_have_switched = !resume_interrupted_task();
    else if (insn->flags & INSN_STATUS && before->r[cpu_info.sp] != get_sp())
        get_core()->may_have_switched = true;
}

void task_stacks_note_exception(word_t return_pc)
{
    struct stack *stack = get_core()->stack;
    struct frame *top = stack_get_frame(stack, 0);
    bool is_nested =
        top->interruption.pc && top->context != (cpu->status & cpu_info.context_bits);

    if (stack->count && !get_core()->may_have_switched && !is_nested)
        top->interruption =
            (struct interruption){return_pc, get_sp(), translate_sp(get_sp())};
}

void task_stacks_clear(void)
{
    for (size_t i = 0; i < MAX_STACKS; i++) {
        stacks[i].count = stacks[i].is_switched_out = 0;
        recent_stacks[i] = &stacks[i];
    }
    for (unsigned core = 0; core < CPU_MAX_CORES; core++)
        cores[core] = (struct core){.stack = &stacks[core]};
}
