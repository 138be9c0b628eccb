// intc.h for the BCM2711. Its firmware leaves Non-secure code no FIQ, so every physical
// interrupt goes to the stub. The program has a virtual GIC, whose output is the core's
// virtual IRQ.

#include "backend/hypervisor/intc.h"

#include "arch/hyp/guest.h"
#include "arch/hyp/report.h"
#include "backend/hypervisor/bcm2711/delivery.h"
#include "board/virtual/bcm2711/gic.h"
#include "board/virtual/bcm2711/vgic_cpu.h"
#include "board/virtual/bcm2711/vgic_lines.h"
#include "port/observed_run.h"

// In the physical GIC, since the core last waited.
static bool is_program_masked[CPU_MAX_CORES];

void intc_init_core(struct core *core)
{
    (void)core;
    gic_init_core();
}

void intc_reset_core(struct core *core)
{
    delivery_reset(core);
}

void intc_send_ipi(unsigned core_number)
{
    gic_send_ipi(BIT(core_number));
}

// The barrier orders this before the caller's check of why the IPI was sent.
void intc_clear_ipi(unsigned core_number)
{
    (void)core_number;
    gic_clear_ipi();
    smp_barrier();
}

void intc_route_serial(void)
{
    gic_set_targets(GIC_UARTS, BIT(selected_core));
}

bool intc_must_poll_serial(const struct core *core)
{
    return core->number == selected_core && vgic_is_serial_line_busy();
}

static void set_program_masked(unsigned core_number, bool is_masked)
{
    if (is_masked != is_program_masked[core_number])
        gic_mask_program(is_program_masked[core_number] = is_masked);
}

void intc_prepare_ipi_wait(unsigned core_number)
{
    set_program_masked(core_number, true);
}

void intc_prepare_serial_wait(void)
{
    set_program_masked(selected_core, true);
    vgic_enable_serial_line();
    intc_clear_ipi(selected_core);
}

void intc_begin_run(enum run_mode mode)
{
    (void)mode;
}

// For an IRQ that intc_on_interrupt must report.
static void raise_physical_interrupt(const struct core *core)
{
    intc_send_ipi(core->number);
    while (!(read_isr() & LINE_IRQ)) {
    }
}

static bool must_report_irq(const struct core *core, enum run_mode mode)
{
    if (cpu->status & LINE_IRQ)
        return false;
    return is_step(mode)
               ? mode == STEP_IRQ_POLL
               : observed_run.reports_interrupts && !delivery_is_deferred(core);
}

word_t intc_prepare_entry(struct core *core, enum run_mode mode)
{
    set_program_masked(core->number, false);
    word_t hcr = HCR_ROUTE_IRQ | HCR_ROUTE_FIQ;

    if (!vgic_cpu_is_signalled())
        return hcr;
    if (must_report_irq(core, mode))
        raise_physical_interrupt(core);
    else if (!is_step(mode))
        hcr |= delivery_prepare(core);
    return hcr;
}

bool intc_on_trap(struct core *core, unsigned isr)
{
    (void)isr;
    return delivery_on_trap(core);
}

bool intc_on_interrupt(struct core *core, enum run_mode mode, struct event *event)
{
    bool was_signalled = vgic.cores[core->number].is_signalled;

    vgic_cpu_invalidate();
    bool is_signalled = vgic_cpu_is_signalled();
    if (!is_step(mode))
        delivery_on_interrupt(core, is_signalled && !was_signalled);
    if (!is_signalled || !must_report_irq(core, mode))
        return false;
    core->is_asleep = false;
    event->vector = EXCEPTION_IRQ;
    return report_event(event, EVENT_INTERRUPT);
}
