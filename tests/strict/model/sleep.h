// WFI and WFE. QEMU ends a WFI on any interrupt, and does not sleep in WFE at all.
#pragma once

#include "model.h"

void sleep_reset(void);
void sleep_on_wfi(const struct core *core);
void sleep_on_wfe(const struct core *core);
void sleep_on_sev(const struct core *core);
void sleep_on_exception(const struct core *core);

void sleep_on_instruction(const struct core *core);
