// The checker's shadow stacks, one for each task, and the choice between them.
//
// The stub does not know a kernel's tasks, but it sees each exception and each
// instruction that can load another stack. An exception return resumes the task that
// was interrupted at that PC and SP. After any other switch, the next call or return
// identifies the task by its SP.
#pragma once

#include "isa/isa.h"

#define MAX_CALLEE_SAVED 11
#define MAX_DEPTH 256 // beyond this, the oldest frames are dropped
#define ALL_REGISTERS (~0U)

struct frame {
    word_t function, return_address, sp, context;
    word_t physical_sp; // processes may have their stacks at one virtual address
    word_t callee_lr;   // what the function's latest callee left in LR
    struct interruption {
        word_t pc, sp, physical_sp;
    } interruption;          // of the function itself; `pc` is 0 while there is none
    uint32_t unchecked_mask; // a bit for each register
    bool may_be_jump;        // a far jump by BL, or a call that a jump has left
    word_t saved[MAX_CALLEE_SAVED];
};

struct stack {
    unsigned top_index, count;
    bool is_switched_out; // its top function has switched stacks, and must return first
    struct frame ring[MAX_DEPTH];
};

static inline struct frame *stack_get_frame(struct stack *stack, unsigned depth)
{
    return &stack->ring[(stack->top_index - depth) % MAX_DEPTH];
}

static inline void stack_pop_frames(struct stack *stack, unsigned count)
{
    stack->top_index -= count;
    stack->count -= count;
}

// For frame->physical_sp.
word_t translate_sp(word_t sp);

void task_stacks_clear(void);
// Call it before the selected core takes an exception that returns to `return_pc`.
void task_stacks_note_exception(word_t return_pc);

// These concern the selected core, and the instruction that it has just executed.
struct stack *task_stacks_get_current(void);
// For a call or a return: returns the stack of the running task, which is now current.
struct stack *task_stacks_select(bool is_call);
// Call the first before task_stacks_select, and the second after it.
void task_stacks_check_switch(const struct insn *insn, const struct cpu_state *before);
void task_stacks_end_step(const struct insn *insn, const struct cpu_state *before);
