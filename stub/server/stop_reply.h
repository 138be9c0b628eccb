// The reply that tells a client why the program stopped.
#pragma once

#include "base/base.h"

// Replaces the reply with one for last_stop.
void stop_reply_write(void);

// Appends the field that names the selected core's thread.
void stop_reply_put_thread(void);

// If not NULL, and if it returns true, this has appended the thread and the registers
// in a form of its own.
extern bool (*stop_reply_state_writer)(void);
