// The stub's main loop: receive a packet, handle it, send the reply.
#pragma once

#include "base/base.h"

// Unless `waits_for_gdb`, the program starts at once if no client is present.
_Noreturn void server_run(bool waits_for_gdb);

// One iteration of that loop.
void server_handle_packet(void);
