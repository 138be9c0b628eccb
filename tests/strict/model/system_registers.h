// Two rules for system registers: nothing depends on one that is UNKNOWN since reset,
// and nothing depends on a new value before the core has synchronized its context.
#pragma once

#include "decode.h"

void system_registers_reset(void);

// Sees every instruction other than OP_OTHER. `value` is its general register's.
void system_registers_on_operation(const struct core *core, struct decoded decoded,
                                   uint64_t value);
void system_registers_on_access(const struct core *core, bool is_peripheral);
void system_registers_on_exception(const struct core *core);
void system_registers_on_program_entry(const struct core *core);
void system_registers_on_synchronization(const struct core *core);
