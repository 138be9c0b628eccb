#include "features/abi_check/call_stack.h"

#include "features/common/flow_walk.h"
#include "target/memory.h"

#define MAX_STACK_DISTANCE 1024 // an SP further away may be on another stack
#define MAX_FUNCTION_SIZE 4096
#define MAX_RESTORE_LENGTH 8 // instructions
#define MODE_BITS 0x1F
#define IS_MSR_TO_CPSR(bits) (((bits)&0x0FF1FFF0) == 0x0121F000) // from a register

// libgcc's double * and / reach their special cases by a conditional BL, with the
// exponent mask in IP. That code modifies its caller's r4-r6.
#define IP 12
#define EXPONENT_MASK 0x7FF
// Thumb instructions. __gnu_thumb1_case_* return to a case by changing LR, just before
// their last POP. Other switches jump by MOV.
#define IS_WRITE_TO_LR(bits) (((bits)&0xFDC7) == 0x4486) // ADD or MOV, from r0-r7
#define IS_MOV_TO_PC(bits) (((bits) & ~0x78U) == 0x4687)

struct violations violations;

// The arguments of the current call_stack_check_step.
static struct stack *stack;
static const struct cpu_state *old_state;
static struct check_options options;

static struct frame *get_frame(unsigned depth)
{
    return stack_get_frame(stack, depth);
}

static void pop_frames(unsigned count)
{
    stack_pop_frames(stack, count);
}

static word_t get_sp(void)
{
    return cpu->r[cpu_info.sp];
}

static word_t get_old_context(void)
{
    return old_state->status & cpu_info.context_bits;
}

// Counts the frames at or below SP. The count ends at one that returns to
// `code_address` with the current SP, and `is_match` tells whether there is one.
static unsigned count_ended_frames(word_t code_address, bool *is_match)
{
    unsigned count = 0;

    for (*is_match = false; !*is_match && count < stack->count; count++) {
        const struct frame *frame = get_frame(count);
        if (frame->sp > get_sp())
            break;
        *is_match = frame->return_address == code_address && frame->sp == get_sp();
    }
    return count;
}

static void add_violation(enum violation_kind kind, unsigned number, word_t entry_value,
                          word_t current_value)
{
    if (!options.ignores_violations)
        violations.entries[violations.count++] =
            (struct violation){kind, number, entry_value, current_value};
}

static void check_call(const struct insn *insn, word_t return_address)
{
    bool is_repeated;
    unsigned ended_count = count_ended_frames(return_address, &is_repeated);

    violations.function = cpu->pc;
    if (options.checks_alignment && get_sp() % STACK_ALIGNMENT)
        add_violation(VIOLATION_ALIGNMENT, 0, get_sp(), get_sp());
    if (violations.count)
        return;
    pop_frames(is_repeated ? ended_count : 0); // the earlier call was a jump
    stack->top_index++;
    stack->count += stack->count < MAX_DEPTH;

    struct frame *frame = get_frame(0);
    *frame = (struct frame){
        cpu->pc,           return_address,         get_sp(),
        get_old_context(), translate_sp(get_sp()), .may_be_jump = return_address & 1};
    if (insn->flags & INSN_CONDITIONAL && cpu->r[IP] == EXPONENT_MASK) {
        frame->unchecked_mask = ALL_REGISTERS;
        frame->may_be_jump = true;
    }
    memcpy(frame->saved, &cpu->r[__builtin_ctz(cpu_info.callee_saved)],
           sizeof frame->saved);
}

// The function that is `frame_count` frames deep has returned to the right address.
static void check_saved_registers(unsigned frame_count)
{
    const struct frame *frame = get_frame(frame_count - 1);
    uint32_t checked_mask = cpu_info.callee_saved & ~frame->unchecked_mask;
    uint32_t clobbered_mask = 0;
    unsigned first = __builtin_ctz(cpu_info.callee_saved);

    violations.function = frame->function;
    for (unsigned number = first; number < first + MAX_CALLEE_SAVED; number++)
        if (checked_mask & BIT(number) &&
            frame->saved[number - first] != cpu->r[number]) {
            add_violation(VIOLATION_REGISTER, number, frame->saved[number - first],
                          cpu->r[number]);
            clobbered_mask |= BIT(number);
        }
    if (frame->sp != get_sp() && frame->unchecked_mask != ALL_REGISTERS)
        add_violation(VIOLATION_SP, 0, frame->sp, get_sp());
    if (violations.count)
        return;
    pop_frames(frame->sp == get_sp() ? frame_count : stack->count);
    for (unsigned depth = 0; clobbered_mask && depth < stack->count; depth++)
        get_frame(depth)->unchecked_mask |= clobbered_mask; // not the callers' fault
    if (get_frame(0)->context == get_old_context())
        get_frame(0)->callee_lr = cpu->r[cpu_info.lr];
}

// Whether PC is just after a call, or with `or_jump` after any branch.
static bool follows_call(bool or_jump)
{
    struct insn insn;

    for (unsigned length = cpu_get_code_address() & 1 ? 2 : 4; length <= 4; length += 2)
        if (flow_decode(cpu_get_code_address() - length, &insn) &&
            insn.length == length &&
            (insn.flags & INSN_CALL || (or_jump && insn.flow != FLOW_SEQUENTIAL)))
            return true;
    return false;
}

// An ARM handler may end by restoring CPSR with MSR, and then popping the interrupted
// PC.
static bool may_end_handler(const struct insn *return_insn)
{
    struct insn insn;

    if (!(return_insn->flags & INSN_LOAD) || old_state->status & cpu_info.thumb_bit)
        return false;
    for (word_t count = 1; count <= MAX_RESTORE_LENGTH; count++) {
        if (!flow_decode(old_state->pc - 4 * count, &insn) ||
            insn.flow != FLOW_SEQUENTIAL)
            return false;
        if (IS_MSR_TO_CPSR(insn.bits))
            return true;
    }
    return false;
}

// For a return that has not gone to the top frame's return address.
static bool is_bad_return(const struct insn *insn, unsigned ended_count, bool is_match)
{
    const struct frame *top = get_frame(0);
    bool is_same_stack = is_within(get_sp(), top->sp, MAX_STACK_DISTANCE);

    if (top->unchecked_mask == ALL_REGISTERS || may_end_handler(insn))
        return false;
    if (is_match) // it has skipped a caller
        return is_same_stack && !top->may_be_jump;
    if (is_same_stack && get_sp() <= top->sp &&
        cpu_get_code_address() == top->callee_lr)
        return true;  // it has lost LR
    if (!ended_count) // the end of a call made without BL, or a `goto` through LR
        return !follows_call(true) &&
               (insn->flags & INSN_LOAD ||
                !is_within(cpu->pc, old_state->pc, MAX_FUNCTION_SIZE));
    // longjmp and a task switch go to just after a call, and `throw` to a caller's SP.
    return !follows_call(false) &&
           (ended_count == 1 || get_frame(ended_count - 1)->sp != get_sp());
}

static bool is_thumb_case_helper(void)
{
    uint32_t bits;

    return old_state->status & cpu_info.thumb_bit &&
           memory_peek(old_state->pc - 4, 2, &bits) && IS_WRITE_TO_LR(bits);
}

static void check_return(const struct insn *insn)
{
    const struct frame *top = get_frame(0);
    bool is_same_context = top->context == get_old_context(), is_match;
    bool is_expected = top->return_address == cpu_get_code_address();
    unsigned ended_count = count_ended_frames(cpu_get_code_address(), &is_match);

    if (!is_expected && ended_count && is_thumb_case_helper()) {
        pop_frames(1);
    } else if (!is_expected && is_same_context &&
               is_bad_return(insn, ended_count, is_match)) {
        violations.function = top->function;
        add_violation(VIOLATION_PC, 0, top->return_address & ~(word_t)1, cpu->pc);
        pop_frames(violations.count ? 0 : stack->count);
    } else if (is_match) {
        check_saved_registers(ended_count);
    } else if (is_expected && is_same_context) {
        check_saved_registers(1); // with the wrong SP
    } else {
        pop_frames(ended_count);
    }
}

// Any other indirect branch is a return only if it matches a frame exactly.
static void check_jump(const struct insn *insn)
{
    bool is_match;
    unsigned ended_count = count_ended_frames(cpu_get_code_address(), &is_match);

    if (is_match && !(insn->length == 2 && IS_MOV_TO_PC(insn->bits)))
        check_saved_registers(ended_count);
    else if (ended_count == 1 && get_frame(0)->sp == get_sp())
        get_frame(0)->may_be_jump = true; // a tail call, or __builtin_longjmp
    else
        pop_frames(ended_count);
}

void call_stack_check_step(const struct insn *insn, const struct cpu_state *before,
                           struct check_options step_options)
{
    word_t next = before->pc + insn->length + !!(before->status & cpu_info.thumb_bit);

    task_stacks_check_switch(insn, before);
    stack = task_stacks_get_current();
    old_state = before;
    options = step_options;
    if (insn->flow == FLOW_SEQUENTIAL) {
        // Start-up code that switches between modes follows no convention.
        if ((before->status ^ cpu->status) & MODE_BITS &&
            get_frame(0)->context == get_old_context())
            get_frame(0)->unchecked_mask = ALL_REGISTERS;
    } else if (insn->flags & INSN_CALL ||
               (insn->flow == FLOW_INDIRECT && cpu->r[cpu_info.lr] == next &&
                !(insn->flags & INSN_EXCEPTION_RETURN))) {
        if (cpu_get_code_address() != next) { // such a call only reads PC
            stack = task_stacks_select(true);
            check_call(insn, next);
        }
    } else if (insn->flags & INSN_EXCEPTION_RETURN) {
        get_frame(0)->may_be_jump |= get_frame(0)->sp == get_sp();
    } else if (insn->flow == FLOW_INDIRECT) {
        stack = task_stacks_select(false);
        if (stack->count)
            (insn->flags & INSN_RETURN ? check_return : check_jump)(insn);
    }
    task_stacks_end_step(insn, before);
}
