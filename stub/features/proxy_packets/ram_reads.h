// Packets that read only RAM, so an address that is a guess or is corrupt has no
// effect.
#pragma once

#include "rsp/request.h"

void handle_read(struct request *request);
void handle_gather(struct request *request);
void handle_fill_scan(struct request *request);
