// GDB's File-I/O extension: during a run, the stub asks GDB to make a system call.
#pragma once

#include "control/plan.h"

// The protocol's errno values, which are newlib's.
enum file_io_error {
    FILE_IO_SUCCESS = 0,
    FILE_IO_EINTR = 4,
    FILE_IO_EBADF = 9,
    FILE_IO_EACCES = 13,
    FILE_IO_EFAULT = 14,
    FILE_IO_EINVAL = 22,
    FILE_IO_EMFILE = 24,
    FILE_IO_ENOSPC = 28,
    FILE_IO_ESPIPE = 29,
    FILE_IO_ENOSYS = 88,
    FILE_IO_ENAMETOOLONG = 91,
};

// Of the latest call: STEP_DONE, STEP_STOPPED_AFTER, or STEP_STOPPED_BEFORE if it was
// not made and the program must repeat it. last_stop has the reason for a stop.
extern enum step_result file_io_result;
extern unsigned file_io_errno; // of the latest call that failed

// Sends `format`, as for reply_printf, with up to four values. Returns the call's
// result, or -1.
intptr_t file_io_call(const char *format, word_t first, word_t second, word_t third,
                      word_t fourth);

// Sets file_io_errno, and returns -1.
intptr_t file_io_fail(enum file_io_error error);
// Writes a call's output to the program's memory. Returns 0 or -1.
intptr_t file_io_store(word_t address, const void *bytes, size_t size);
