#include "transport/console.h"

#include "base/format.h"
#include "rsp/reply.h"
#include "transport/connection.h"
#include "transport/program_output.h"

static char buffer[512];
static size_t length;
static bool is_program_running, is_in_line;
static enum console_stream stream; // of the text in `buffer`

// Whether console_printf continues a message. Any other text, or a flush, ends it.
static bool is_in_message;

void console_put_char(char character)
{
    is_in_line = character != '\n';
    is_in_message = false;
    buffer[length++] = character;
    if (length == sizeof buffer)
        console_flush();
}

void console_printf(const char *format, ...)
{
    va_list arguments;

    if (is_program_running && !is_in_message)
        console_begin_line();
    va_start(arguments, format);
    format_text(console_put_char, format, arguments);
    va_end(arguments);
    is_in_message = true;
}

void console_begin_line(void)
{
    // Only the helper sees the text that a Pi 1 program writes to the UART.
    if (connection_is_attached() && connection_uses_crc()) {
        console_flush();
        reply_begin();
        reply_printf("Oline");
        connection_send_and_wait();
        reply_begin();
    } else if (is_in_line) {
        console_put_char('\n');
    }
}

void console_reset_line(void)
{
    is_in_line = false;
}

void console_flush(void)
{
    is_in_message = false;
    is_in_line &= connection_is_attached(); // or the text is dropped
    if (!program_output_is_empty()) {
        program_output_flush();
        connection_wait_for_output(program_output_is_empty);
    }
    if (length && connection_is_attached()) {
        reply_begin();
        reply_put_byte('O');
        if (stream != CONSOLE_NOTICE && connection_uses_crc()) {
            reply_printf("%u:", stream);
            reply_put_bytes(buffer, length);
        } else {
            reply_put_hex(buffer, length);
        }
        connection_send_and_wait();
        reply_begin();
    }
    length = 0;
}

void console_select_stream(enum console_stream new_stream)
{
    console_flush();
    stream = new_stream;
}

// ---- A virtual UART's output ----

void console_set_program_running(bool is_running)
{
    is_program_running = is_running;
}

static bool uses_output_frames(void)
{
    return is_program_running && connection_accepts_output_frames();
}

void console_put_program_char(char character)
{
    is_in_line = character != '\n';
    is_in_message = false;
    if (length && uses_output_frames())
        console_flush();
    if (!program_output_has_space())
        connection_wait_for_output(program_output_has_space);
    if (uses_output_frames()) // either wait may have accepted a new client
        program_output_put_byte(character);
    else
        console_put_char(character);
}

bool console_poll(void)
{
    if (length)
        console_flush();
    program_output_close_if_idle();
    program_output_poll();
    return !program_output_is_empty();
}
