// Labels only: each function violates the calling convention in one way.

#ifdef __aarch64__
#define SAVED x19
#define ALSO_SAVED x28
#define LR x30
#define RETURN ret
#define SAVE_LR str x30, [sp, #-16]!
#define POP_LR ldr x30, [sp], #16
#define POP_AND_RETURN ldr x30, [sp], #16; ret
#define BY_REGISTER(label) adr x1, label; blr x1
#else
#define SAVED r4
#define ALSO_SAVED r11
#define LR lr
#define RETURN bx lr
#define SAVE_LR push {r0, lr}
#define POP_LR pop {r0, lr}
#define POP_AND_RETURN pop {r0, pc}
#define BY_REGISTER(label) adr r1, label; mov lr, pc; bx r1
#endif

    .global main
main:
    SAVE_LR
    mov     SAVED, #1
    mov     ALSO_SAVED, #2
    bl      valid_caller
    BY_REGISTER(clobbers_two)
    bl      calls_switch
    bl      misaligns
    bl      leaks_stack
    add     sp, sp, #16
    bl      loses_lr
after_loss:
    bl      overwrites_lr
after_overwrite:
    bl      pops_too_early
after_early:
    bl      is_skipped
    b       .

valid_caller:
    SAVE_LR
    bl      clobbers
    POP_AND_RETURN

clobbers:
    mov     SAVED, #5
clobbers_return:
    RETURN

clobbers_two:
    mov     SAVED, #6
    mov     ALSO_SAVED, #7
    RETURN

calls_switch:
    b       switch_tasks
switch_tasks:
    mov     SAVED, #8
    RETURN

misaligns:
    SAVE_LR
    sub     sp, sp, #4
misaligned_call:
    bl      leaf
    add     sp, sp, #4
    POP_AND_RETURN

leaks_stack:
    sub     sp, sp, #16
    RETURN

loses_lr:
    bl      calls_leaf
    RETURN

calls_leaf:
    SAVE_LR
    bl      leaf
after_leaf:
    POP_AND_RETURN

overwrites_lr:
    adr     LR, leaf
    SAVE_LR
    POP_AND_RETURN

pops_too_early:
    SAVE_LR
    mov     LR, #0
    SAVE_LR
    POP_LR
    RETURN

is_skipped:
    SAVE_LR
    bl      pops_too_much
after_pop:
    POP_AND_RETURN

pops_too_much:
    POP_AND_RETURN

leaf:
    RETURN
