// Text for GDB's console, sent as `O` packets. GDB accepts them only while the program
// or a monitor command runs. With no client attached, the text is dropped.
#pragma once

#include "base/base.h"

void console_put_char(char character);
// For the stub's own messages; as format_text. A message starts on a new line.
void console_printf(const char *format, ...);
// Ends the console's last line, if it is unfinished. May flush.
void console_begin_line(void);
// For a new run of the program, before which GDB has printed lines of its own.
void console_reset_line(void);
// Also waits until the program's output is acknowledged. Overwrites the reply.
void console_flush(void);

// The helper can tell a semihosting call's text from the stub's own. GDB cannot.
enum console_stream {
    CONSOLE_NOTICE,
    CONSOLE_STDOUT,
    CONSOLE_STDERR,
};
// Flushes the console, and sets the stream of the text that follows.
void console_select_stream(enum console_stream new_stream);

// For a virtual UART. While the program runs, the helper gets output frames instead.
void console_set_program_running(bool is_running);
void console_put_program_char(char character);
// Call it about every millisecond after that, until it returns false.
bool console_poll(void);
