// From the firmware to main.c.
#pragma once

#include "base/base.h"

// What the installer in libpistub.a passes to the stub.
struct boot_args {
    word_t firmware[3]; // the first three registers, as the firmware set them
    word_t entry, end;  // of the kernel that carried the stub
    word_t waits_for_gdb;
};
extern struct boot_args boot_args;

// Takes control of the processor and the serial port. Each back end implements it.
void backend_init(void);

// In main.c. It needs a stack, a cleared BSS, boot_args and memory_map.
_Noreturn void stub_main(void);
