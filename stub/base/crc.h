// The CRC-32 of GDB's qCRC packet.
#pragma once

#include "base/base.h"

#define CRC_INITIAL 0xFFFFFFFFU

uint32_t crc_update(uint32_t crc, const void *bytes, size_t size);
