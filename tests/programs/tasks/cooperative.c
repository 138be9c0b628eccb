// An array of tasks with small adjacent stacks, and a cooperative switch. It has xv6's
// symbols and data layout if XV6 is defined.
#include "tasks/switch.h"
#include "tasks/violations.h"

#define TASK_COUNT 4
#define STACK_WORDS 64
#define FILL 0xDEADBEEFDEADBEEFULL

#ifdef XV6
#define tasks proc
#define stack kstack
#undef STACK_WORDS
#define STACK_WORDS (4096 / sizeof(uintptr_t))
#endif

enum state {
    UNUSED,
    READY,
    WAITING
};

struct task {
    char name[8];
    enum state state;
    uintptr_t *stack;
    uintptr_t *context;
    struct task *next;
#ifdef PADDING_SIZE
    char padding[PADDING_SIZE];
#endif
} tasks[TASK_COUNT];

struct {
    struct task *proc;
} cpus[4];
#define current_task cpus[0].proc

uintptr_t stacks[TASK_COUNT][STACK_WORDS] __attribute__((aligned(16)));
volatile unsigned round_count, recursion_depth;

void yield(void)
{
    struct task *previous = current_task;

    current_task = previous->next;
    swtch(&previous->context, current_task->context);
}

void wait_for_event(int event_number)
{
    current_task->state = WAITING;
    yield();
    current_task->state = event_number ? READY : WAITING;
}

void end_round(void)
{
    round_count++;
}

static void recurse(unsigned depth)
{
    if (depth)
        recurse(depth - 1);
    else
        yield();
}

static void run_worker(void)
{
    for (;;) {
        recurse(recursion_depth);
        run_violation(yield);
    }
}

static void run_waiter(void)
{
    for (;;)
        wait_for_event(42);
}

static void run_first(void)
{
    for (;;) {
        end_round();
        yield();
    }
}

static void create_task(unsigned index, const char *name, void (*function)(void),
                        unsigned next_index)
{
    struct task *task = &tasks[index];

    for (unsigned i = 0; name[i]; i++)
        task->name[i] = name[i];
    for (unsigned i = 0; i < STACK_WORDS; i++)
        stacks[index][i] = (uintptr_t)FILL;
    task->state = READY;
    task->stack = stacks[index];
    task->context = make_context(stacks[index] + STACK_WORDS, function);
    task->next = &tasks[next_index];
}

int main(void)
{
    uintptr_t *boot_context;

    create_task(0, "first", run_first, 2);
    create_task(2, "waiter", run_waiter, 3);
    create_task(3, "worker", run_worker, 0);
    current_task = &tasks[0];
    swtch(&boot_context, current_task->context);
}
