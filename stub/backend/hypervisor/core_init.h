// The setup that each core does for itself, once.
#pragma once

void core_init(void);
