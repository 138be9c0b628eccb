// Delivers the virtual GIC's IRQ to a program that runs at full speed.
//
// The program can withdraw a level with no trap, for example by setting its timer
// again. So an IRQ is delivered only at a moment when the stub has just sampled the
// lines:
//
// - If IRQs are unmasked, the stub itself enters the vector.
// - Otherwise it asserts the virtual IRQ, with a comparator on the vector. When that
//   matches, it samples again, and undoes the entry if the level is gone.
//
// After either, the IRQ is held back until the handler's first trap, or the next tick.
#pragma once

#include "backend/hypervisor/core.h"

void delivery_reset(const struct core *core);
// Whether a signalled IRQ must wait for the stub's tick.
bool delivery_is_deferred(const struct core *core);
// Before an entry to the guest, if the IRQ is signalled. Returns bits for HCR.
word_t delivery_prepare(struct core *core);
// As intc_on_trap.
bool delivery_on_trap(struct core *core);
// After a physical interrupt. `is_new` if it has made the IRQ signalled.
void delivery_on_interrupt(struct core *core, bool is_new);
