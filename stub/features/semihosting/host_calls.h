// The semihosting calls that use the host. Console output goes straight to GDB; console
// input, files and the time of day use GDB's File-I/O.
#pragma once

#include "base/base.h"

// `block` is a copy of the parameter block that `argument` points to. Returns the
// call's result, which is -1 for an unknown operation.
intptr_t handle_host_call(uint32_t operation, word_t argument, const word_t *block);

// Makes every handle of a host file invalid.
void revoke_host_handles(void);
