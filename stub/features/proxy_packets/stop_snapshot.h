// The state that GDB is likely to read after a stop. Each stop reply carries its
// difference from the previous snapshot, which the helper's proxy has kept.
#pragma once

#include "rsp/request.h"

#define BINARY_DATA_PREFIX '=' // in the helper's replies, raw bytes follow it

void handle_snapshot(struct request *request);
void handle_snapshot_page(struct request *request);
void stop_snapshot_reset(void);
