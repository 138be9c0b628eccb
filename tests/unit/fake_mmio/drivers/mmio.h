// Replaces stub/drivers/mmio.h for a test that defines a register model.
#pragma once

#include "base/base.h"

#define PERIPHERAL_BASE 0x20000000
#define BUS_ALIAS 0x40000000

uint32_t mmio_read(word_t offset);
void mmio_write(word_t offset, uint32_t value);
