// Connects the watchpoint comparators to their probe, which needs cpu_run.

#include "arch/arm1176/switch.h"
#include "arch/arm1176/watchpoints.h"

static uint32_t scratch;

// True if the run ends between the store and the trap that follows it.
static bool try_store(void)
{
    const struct context saved = context;
    struct event event;

    arm32_reset_frame((word_t)probe_code, (word_t[3]){(word_t)&scratch});
    context.sctlr = RESET_SCTLR;
    cpu_run(STEP_IRQ_MASKED, &event);
    bool is_hit = event.kind == EVENT_WATCH_AFTER && cpu->pc == (word_t)&probe_code[1];
    context = saved;
    return is_hit;
}

bool cpu_insert_hw_breakpoint(enum hw_breakpoint_type type, word_t address, word_t size)
{
    static const struct watchpoint_probe probe = {(word_t)&scratch, try_store};

    return watchpoints_insert(type, address, size, &probe);
}

void cpu_remove_hw_breakpoint(enum hw_breakpoint_type type, word_t address, word_t size)
{
    (void)type;
    watchpoints_remove(address, size);
}
