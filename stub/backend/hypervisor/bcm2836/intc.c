// intc.h for the BCM2836 and BCM2837, which share a core's two interrupt lines.
//
// The program cannot mask a line that is routed to the stub, so an interrupt of its own
// could not stay pending there. The stub therefore uses whichever line has none of the
// program's pending, nearly always FIQ. The other line goes directly to the program.

#include "backend/hypervisor/intc.h"

#include "arch/hyp/guest.h"
#include "arch/hyp/report.h"
#include "backend/hypervisor/bcm2836/overrun.h"
#include "backend/hypervisor/tick.h"
#include "backend/hypervisor/vector_catch.h"
#include "board/virtual/bcm2836/irq_mask.h"
#include "board/virtual/bcm2836/vintc.h"
#include "board/virtual/bcm2836/vlocal.h"
#include "board/virtual/local.h"
#include "drivers/mmio.h"
#include "port/observed_run.h"

static unsigned get_unmasked_lines(void)
{
    return ~cpu->status & BOTH_LINES;
}

static unsigned get_reported_lines(void)
{
    return observed_run.reports_interrupts ? get_unmasked_lines() : 0;
}

// The lines on which the program has an interrupt that is not masked at its source.
static unsigned get_pending_lines(unsigned core_number)
{
    return (vlocal_get_sources(core_number, LINE_IRQ) ? LINE_IRQ : 0) |
           (vlocal_get_sources(core_number, LINE_FIQ) ? LINE_FIQ : 0);
}

static void mask_pending_sources(unsigned core_number, unsigned lines)
{
    if (lines & LINE_FIQ)
        irq_mask_sources(core_number, LINE_FIQ,
                         vlocal_get_sources(core_number, LINE_FIQ));
    if (lines & LINE_IRQ)
        irq_mask_sources(core_number, LINE_IRQ,
                         vlocal_get_sources(core_number, LINE_IRQ));
}

static void set_stub_line(struct core *core, unsigned line)
{
    core->stub_line = line;
    irq_unmask_all();
    vlocal_route_stub_sources(core->number, line);
    vintc_set_stub_line(core->number, line);
}

void intc_init_core(struct core *core)
{
    set_stub_line(core, LINE_FIQ);
}

void intc_reset_core(struct core *core)
{
    core->overrun = (struct overrun){0};
}

void intc_send_ipi(unsigned core_number)
{
    mmio_write(get_mailbox_3_offset(CORE_MAILBOX_SET, core_number), 1);
}

// The barrier orders this before the caller's check of why the IPI was sent.
void intc_clear_ipi(unsigned core_number)
{
    mmio_write(get_mailbox_3_offset(CORE_MAILBOX_CLEAR, core_number), ~0U);
    smp_barrier();
}

void intc_route_serial(void)
{
    vintc_update();
}

bool intc_must_poll_serial(const struct core *core)
{
    return core->number == selected_core && !vintc_is_stub_fiq();
}

// Only the selected core can mask anything, and another core's timer does not wake it.
// So those timers are masked in advance.
void intc_prepare_serial_wait(void)
{
    vintc_force_stub_fiq(true);
    intc_clear_ipi(selected_core);
    for (unsigned number = 0; number < CPU_MAX_CORES; number++) {
        if (!(started_cores & BIT(number)))
            continue;
        mask_pending_sources(number, BOTH_LINES);
        if (number != selected_core)
            irq_mask_sources(number, LINE_FIQ, SOURCE_TIMERS & ~STUB_SOURCES);
    }
}

void intc_prepare_ipi_wait(unsigned core_number)
{
    (void)core_number; // intc_prepare_serial_wait masks for every core
}

void intc_begin_run(enum run_mode mode)
{
    if (!is_step(mode) || (mode == STEP_IRQ_POLL && get_unmasked_lines()))
        irq_unmask_all();
}

word_t intc_prepare_entry(struct core *core, enum run_mode mode)
{
    if (is_step(mode) || core->overrun.sampled_line ||
        get_reported_lines() & ~core->stub_line)
        return HCR_ROUTE_FIQ | HCR_ROUTE_IRQ;
    return core->stub_line == LINE_FIQ ? HCR_ROUTE_FIQ : HCR_ROUTE_IRQ;
}

bool intc_on_trap(struct core *core, unsigned isr)
{
    overrun_on_trap(core, isr);
    return false;
}

static bool report_interrupt(struct event *event, unsigned lines)
{
    event->vector = lines & LINE_FIQ ? EXCEPTION_FIQ : EXCEPTION_IRQ;
    return report_event(event, EVENT_INTERRUPT);
}

// Masking at the source leaves the program's own mask bits unchanged.
static bool handle_in_step(struct core *core, enum run_mode mode, struct event *event)
{
    unsigned pending = get_pending_lines(core->number);
    unsigned injectable = mode == STEP_IRQ_POLL ? pending & get_unmasked_lines() : 0;

    if (injectable)
        return report_interrupt(event, injectable);
    mask_pending_sources(core->number, pending);
    return false;
}

// With both lines pending, the IRQs are masked at their sources for a short tick.
static void free_irq_line(struct core *core)
{
    if (get_unmasked_lines() == LINE_IRQ)
        vector_catch_inject(core, &(struct event){.vector = EXCEPTION_IRQ});
    mask_pending_sources(core->number, LINE_IRQ);
    tick_start_short(core);
}

static void choose_stub_line(struct core *core)
{
    irq_unmask_all();
    unsigned pending = get_pending_lines(core->number);
    unsigned line = pending & LINE_FIQ ? LINE_IRQ : LINE_FIQ;

    if (line != core->stub_line)
        set_stub_line(core, line);
    if (pending)
        core->is_asleep = false;
    if (overrun_on_interrupt(core, pending)) {
        mask_pending_sources(core->number, pending);
        tick_start_short(core);
    }
    if (pending == BOTH_LINES && !get_reported_lines())
        free_irq_line(core);
}

bool intc_on_interrupt(struct core *core, enum run_mode mode, struct event *event)
{
    if (is_step(mode))
        return handle_in_step(core, mode, event);
    choose_stub_line(core);
    unsigned lines = get_reported_lines();
    if (lines)
        lines &= get_pending_lines(core->number);
    return lines && report_interrupt(event, lines);
}
