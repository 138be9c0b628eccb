// A timer switches between two tasks, and two more never run. The symbols and the data
// layout are FreeRTOS's.
#include "interrupt_sources.h"
#include "tasks/violations.h"

#define TICK_PERIOD_US 3000
#ifndef TASK_COUNT
#define TASK_COUNT 4 // any further tasks are blocked
#endif
#define FIRST_TASK_NUMBER 100
#define STACK_WORDS 128
#define FILL 0xA5A5A5A5A5A5A5A5ULL

struct item {
    uintptr_t xItemValue;
    struct item *pxNext, *pxPrevious;
    void *pvOwner, *pxContainer;
};

struct list {
    uintptr_t uxNumberOfItems;
    struct item *pxIndex;
    struct {
        uintptr_t xItemValue;
        struct item *pxNext, *pxPrevious;
    } xListEnd;
} pxReadyTasksLists[3], xDelayedTaskList1, xSuspendedTaskList;

struct task {
    uintptr_t *pxTopOfStack;
    struct item xStateListItem, xEventListItem;
    uintptr_t uxPriority;
    uintptr_t *pxStack;
    char pcTaskName[16];
} tasks[TASK_COUNT], *volatile pxCurrentTCB;

uintptr_t stacks[TASK_COUNT][STACK_WORDS] __attribute__((aligned(16)));
volatile long xSchedulerRunning;
volatile unsigned tick_count;

void vPortRestoreTaskContext(void);

#ifdef __aarch64__
// The frame is a flag, 32 more bytes if it is set, ELR, SPSR and x0-x30.
#define FRAME_WORDS 36
#define PC_INDEX 2
#define STATUS_INDEX 3
#define ARGUMENT_INDEX 4
#define PC_OFFSET 0
#define TASK_STATUS 0x344
__asm__(".macro each op; .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15,"
        "16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30\n"
        "\\op x\\n, [sp, #8 * \\n]; .endr; .endm;"
        ".text; .balign 0x800; vectors: .skip 0x80;"
        "msr spsel, #0; sub sp, sp, #256; each str;"
        "mrs x0, elr_el1; mrs x1, spsr_el1; stp x0, x1, [sp, #-16]!;"
        "stp xzr, xzr, [sp, #-16]!; ldr x0, =pxCurrentTCB; ldr x0, [x0];"
        "mov x1, sp; str x1, [x0]; msr spsel, #1; bl handle_tick;"
        "vPortRestoreTaskContext: adr x0, vectors; msr vbar_el1, x0; msr spsel, #0;"
        "ldr x0, =pxCurrentTCB; ldr x0, [x0]; ldr x0, [x0]; mov sp, x0;"
        "ldr x0, [sp], #16; cmp x0, #0; b.eq 1f; ldp q0, q1, [sp], #32;"
        "1: ldp x0, x1, [sp], #16; msr elr_el1, x0; msr spsr_el1, x1;"
        "each ldr; add sp, sp, #256; msr spsel, #1; eret; .ltorg; .balign 0x800");
#else
// The frame is SPSR, r0-r14 of System mode, and PC + 4.
#define FRAME_WORDS 17
#define PC_INDEX 16
#define STATUS_INDEX 0
#define ARGUMENT_INDEX 1
#define SP_INDEX 14
#define PC_OFFSET 4
#define TASK_STATUS 0x5F
__asm__(".text; .balign 32; vectors: .skip 24;"
        "push {r0, lr}; stmdb sp, {sp}^; nop; ldr lr, [sp, #-4]; sub lr, lr, #64;"
        "stm lr, {r0-lr}^; nop; pop {r0, r1}; str r1, [lr, #60];"
        "mrs r0, spsr; str r0, [lr, #-4]!; ldr r0, =pxCurrentTCB; ldr r0, [r0];"
        "str lr, [r0]; bl handle_tick;"
        "vPortRestoreTaskContext: adr r0, vectors; mcr p15, 0, r0, c12, c0, 0;"
        "cps #0x12; mov sp, #0x6000; ldr r0, =pxCurrentTCB; ldr r0, [r0];"
        "ldr lr, [r0]; ldm lr!, {r0}; msr spsr_cxsf, r0; ldm lr, {r0-lr}^; nop;"
        "ldr lr, [lr, #60]; subs pc, lr, #4; .ltorg");
#endif

void handle_tick(void)
{
    uint32_t id = irq_acknowledge();

    timer_start(TICK_PERIOD_US);
    irq_complete(id);
    pxCurrentTCB = &tasks[++tick_count % 2];
}

void wait_for_ticks(void)
{
    for (unsigned start = tick_count; tick_count - start < 3;)
        continue;
}

void end_round(void)
{
}

static void run_task(uintptr_t task_number)
{
    for (;;) {
        wait_for_ticks();
        if (task_number == FIRST_TASK_NUMBER) {
            run_violation(wait_for_ticks);
            end_round();
        }
    }
}

static void initialize_list(struct list *list)
{
    list->xListEnd.pxNext = (struct item *)&list->xListEnd;
}

static void create_task(unsigned index, const char *name, struct list *list)
{
    struct task *task = &tasks[index];
    uintptr_t *frame = stacks[index] + STACK_WORDS - FRAME_WORDS;

    for (unsigned i = 0; name[i]; i++)
        task->pcTaskName[i] = name[i];
    for (unsigned i = 0; i < STACK_WORDS - FRAME_WORDS; i++)
        stacks[index][i] = (uintptr_t)FILL;
    frame[PC_INDEX] = (uintptr_t)run_task + PC_OFFSET;
    frame[STATUS_INDEX] = TASK_STATUS;
    frame[ARGUMENT_INDEX] = FIRST_TASK_NUMBER + index;
#ifdef SP_INDEX
    frame[SP_INDEX] = (uintptr_t)(frame + FRAME_WORDS);
#else
    if (index == 3) { // with floating-point registers
        frame -= 4;
        frame[0] = 1;
    }
#endif
    task->pxTopOfStack = frame;
    task->pxStack = stacks[index];
    task->xStateListItem.pxNext = list->xListEnd.pxNext;
    list->xListEnd.pxNext = &task->xStateListItem;
}

int main(void)
{
    for (unsigned i = 0; i < 3; i++)
        initialize_list(&pxReadyTasksLists[i]);
    initialize_list(&xDelayedTaskList1);
    initialize_list(&xSuspendedTaskList);
    create_task(1, "pong", &pxReadyTasksLists[2]);
    create_task(0, "ping", &pxReadyTasksLists[2]);
    create_task(2, "a<b & 'c'", &xDelayedTaskList1);
    create_task(3, "idle", &xSuspendedTaskList);
    for (unsigned i = 4; i < TASK_COUNT; i++)
        create_task(i, "extra", &xDelayedTaskList1);
    pxCurrentTCB = &tasks[0];
    xSchedulerRunning = 1;
    timer_start(TICK_PERIOD_US);
    timer_enable_irq();
    vPortRestoreTaskContext();
}
