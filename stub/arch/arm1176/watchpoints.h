// GDB's watchpoints on the ARM1176's two comparators (DDI 0301, chapter 13).
#pragma once

#include "port/cpu.h"

// How to test that a comparator works. `try_store` runs a store to `scratch_address` in
// place of the program, and returns true if that results in EVENT_WATCH_AFTER.
struct watchpoint_probe {
    word_t scratch_address;
    bool (*try_store)(void);
};

// As cpu_insert_hw_breakpoint. The first insertion runs the probe.
bool watchpoints_insert(enum hw_breakpoint_type type, word_t address, word_t size,
                        const struct watchpoint_probe *probe);
void watchpoints_remove(word_t address, word_t size);

// Loads them for a run, which debug_unload ends. False if none is in use.
bool watchpoints_load(void);
// If one of them raised this data abort, fills in `event` and returns true.
bool watchpoints_claim_abort(struct event *event);

// Whether the debug unit cannot serve a run at full speed in the current state.
bool debug_requires_stepping(void);
