// The current baud rate. A raised rate expires unless replies keep being sent, so a
// client that disappears leaves the stub at the default (docs/protocol.md).
#pragma once

#include "base/base.h"

// The next reply is still sent at the current rate.
void baud_request_rate(uint32_t rate);
// Call it after each reply. Applies a requested rate, and restarts the timeout.
void baud_note_reply(void);
// Returns true while the rate is raised and has not expired.
bool baud_check_timeout(void);
void baud_restore_default(void);
