// The checker's rules for each call and return.
//
// A shadow stack only approximates the real one: calls made before `check on` or in an
// interrupt handler may be missing, and a BL need not be a call. So a return that
// matches no frame is a violation only if no legitimate idiom explains it.
#pragma once

#include "features/abi_check/task_stacks.h"

#define STACK_ALIGNMENT (2 * sizeof(word_t))

enum violation_kind {
    VIOLATION_REGISTER,
    VIOLATION_SP,
    VIOLATION_PC,
    VIOLATION_ALIGNMENT,
};

struct violation {
    enum violation_kind kind;
    unsigned number; // of the register, for VIOLATION_REGISTER
    word_t entry_value, current_value;
};

extern struct violations {
    word_t function;
    struct violation entries[MAX_CALLEE_SAVED + 1];
    size_t count;
} violations;

struct check_options {
    bool checks_alignment;
    bool ignores_violations; // but still updates the stack
};

// Updates the running task's stack for `insn`, which has just executed from the state
// `before`. If it adds to `violations`, it leaves the stack unchanged.
void call_stack_check_step(const struct insn *insn, const struct cpu_state *before,
                           struct check_options options);
