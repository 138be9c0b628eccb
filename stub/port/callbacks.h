// The few portable functions that a back end calls. They lie in higher layers, so
// main.c passes them down.
#pragma once

#include "base/base.h"

struct callbacks {
    size_t (*read_memory)(word_t address, void *destination, size_t size);
    // For text that the program writes to a virtual UART.
    void (*put_console)(char character);
    void (*flush_console)(void);
    bool (*poll_console)(void); // returns whether to call it at the next tick too
    void (*print_message)(const char *format, ...); // the stub's own, as format_text
    // Whether the four above received a packet or Ctrl-C while sending.
    bool (*has_pending_input)(void);
};
extern struct callbacks callbacks;
