// The client's side of both framings (docs/protocol.md). It uses no stub code.
#pragma once

#include "base/base.h"

#define CRC_FRAME_MARKER 0xFB

uint32_t compute_crc(const void *bytes, size_t size);

void send_bytes(const void *bytes, size_t size);
// Sends a plain packet if `sequence_number` is 0, and otherwise a CRC frame.
void send_frame(const void *payload, size_t size, char sequence_number);
