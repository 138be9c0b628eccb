// Packets that attach to, restart, detach from and kill the program.
#pragma once

#include "rsp/request.h"

// Handles vRun, ignoring its arguments. A feature that reads them then calls this.
void handle_run(struct request *request);
