// Confines the program's file access to GDB's working directory.
#pragma once

#include "base/base.h"

extern bool allows_any_path;

// Checks the path of `length` bytes at `address`, which a zero byte must end. If it is
// rejected, sets file_io_errno and returns false.
bool validate_path(word_t address, word_t length);
