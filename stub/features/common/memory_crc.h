#pragma once

#include "base/base.h"

// The CRC of a range of the program's addresses. False unless all of it is RAM.
bool compute_memory_crc(word_t address, word_t size, uint32_t *crc);
