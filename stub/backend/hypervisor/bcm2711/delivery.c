#include "backend/hypervisor/bcm2711/delivery.h"

#include "arch/hyp/guest.h"
#include "arch/hyp/syndrome.h"
#include "backend/hypervisor/tick.h"
#include "board/virtual/bcm2711/vgic_cpu.h"
#include "board/virtual/bcm2711/vgic_state.h"

#define OVERRUN_THRESHOLD 2

static struct delivery {
    bool is_delivered; // and the handler has not trapped yet
    bool is_delayed;   // for a short tick, after an overrun
    unsigned overrun_count;
    uint64_t last_trap_count;
} deliveries[CPU_MAX_CORES];

void delivery_reset(const struct core *core)
{
    deliveries[core->number] = (struct delivery){0};
}

static void note_delivered(struct core *core)
{
    deliveries[core->number].is_delivered = true;
    if (!core->is_ticking)
        tick_start(core);
}

// After any other access to the GIC, the program may know that the IRQ is pending.
static bool may_delay(const struct core *core)
{
    return vgic.cores[core->number].is_after_completion;
}

bool delivery_is_deferred(const struct core *core)
{
    const struct delivery *delivery = &deliveries[core->number];

    return core->is_ticking &&
           (delivery->is_delivered || (delivery->is_delayed && may_delay(core)));
}

word_t delivery_prepare(struct core *core)
{
    const struct event irq = {.vector = EXCEPTION_IRQ};

    if (delivery_is_deferred(core))
        return 0;
    core->is_asleep = false;
    if (level_is_virtual()) // each of its exceptions is a trap
        return HCR_VIRTUAL_IRQ;
    if (!(cpu->status & LINE_IRQ) && guest_can_handle(&irq)) {
        guest_take_exception(&irq);
        note_delivered(core);
        return 0;
    }
    for (unsigned i = 0; i < IRQ_VECTOR_COUNT; i++)
        debug_load_extra_breakpoint(&core->debug_slots,
                                    guest_get_vector_base() + irq_vectors[i]);
    return HCR_VIRTUAL_IRQ;
}

static bool is_caught_on_vector(void)
{
    if (get_syndrome_class(read_syndrome()) != CLASS_BREAKPOINT)
        return false;
    for (unsigned i = 0; i < IRQ_VECTOR_COUNT; i++)
        if (cpu->pc == guest_get_vector_base() + irq_vectors[i])
            return true;
    return false;
}

// Without a handler, the trap is a fault to report.
bool delivery_on_trap(struct core *core)
{
    struct delivery *delivery = &deliveries[core->number];

    delivery->is_delivered = false;
    delivery->last_trap_count = read_cntpct();
    if (!(core->hcr & HCR_VIRTUAL_IRQ))
        return false;
    if (core->is_at_virtual_level)
        return core->level_exception.kind == EXCEPTION_IRQ && !vgic_cpu_is_signalled();
    if (!is_caught_on_vector())
        return false;
    if (!vgic_cpu_is_signalled()) {
        guest_undo_irq();
        return true;
    }
    note_delivered(core);
    return guest_can_handle(&(struct event){.vector = EXCEPTION_IRQ});
}

// A handler's traps can make it last longer than its interrupt's period. The delay lets
// the interrupted code make progress. A level that never drops causes none.
void delivery_on_interrupt(struct core *core, bool is_new)
{
    struct delivery *delivery = &deliveries[core->number];

    if (!core->is_ticking)
        delivery->is_delivered = delivery->is_delayed = false;
    if (!is_new)
        return;
    bool is_overrun = may_delay(core) && cpu->status & LINE_IRQ &&
                      tick_is_within_short_period(delivery->last_trap_count);
    delivery->overrun_count = is_overrun ? delivery->overrun_count + 1 : 0;
    delivery->is_delivered = false;
    delivery->is_delayed = delivery->overrun_count >= OVERRUN_THRESHOLD;
    if (delivery->is_delayed)
        tick_start_short(core);
}
