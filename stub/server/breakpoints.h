// Packets that insert and remove breakpoints.
#pragma once

#include "rsp/request.h"

// Parses what follows KIND in a Z0 or Z1 packet, and rewrites it in place as the
// breakpoint's options. Returns their size.
typedef size_t option_parser(struct request *request);

// Handles Z0 or Z1. `parse_options` may be NULL.
void handle_insert_breakpoint(struct request *request, bool is_hardware,
                              option_parser *parse_options);
