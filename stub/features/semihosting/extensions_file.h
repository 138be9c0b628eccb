// The file in which a program reads which extensions the host supports. It may be open
// several times at once.
#pragma once

#include "base/base.h"

#define EXTENSIONS_FILE_NAME ":semihosting-features"

// Returns a handle, or -1.
intptr_t extensions_file_open(word_t mode);
// Whether `operation` takes a handle, and `handle` is in this file's range.
bool extensions_file_owns_call(uint32_t operation, word_t handle);
// `block` is the call's parameter block. Returns the call's result.
intptr_t extensions_file_handle_call(uint32_t operation, const word_t *block);
void extensions_file_close_all(void);
