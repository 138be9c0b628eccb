// Maintenance by set and way. No single operation names an address, so they count only
// when they have covered a whole cache, in the geometry that CCSIDR gave.
#pragma once

#include "model.h"

void set_way_on_select(const struct core *core, uint32_t csselr);
void set_way_on_geometry(const struct core *core, uint32_t ccsidr);
void set_way_on_operation(const struct core *core, uint32_t key, uint32_t operand);
