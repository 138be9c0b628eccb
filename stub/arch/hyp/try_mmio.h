// As drivers/mmio.h, but these return false if the access aborts.
#pragma once

#include "base/base.h"

bool mmio_try_read(word_t offset, uint32_t *value);
bool mmio_try_write(word_t offset, uint32_t value);
