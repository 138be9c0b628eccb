#include "features/semihosting/file_io.h"

#include "server/feature.h"
#include "server/server.h"
#include "target/memory.h"
#include "target/stop.h"
#include "transport/connection.h"
#include "transport/console.h"

// With these packets, GDB or the helper reads and writes a call's buffers, and the
// helper tests a raised baud rate. Any other comes from a new client.
#define BUFFER_PACKETS "m x M X H & qCRC qpistub Qpistub."

enum step_result file_io_result;
unsigned file_io_errno;

intptr_t file_io_fail(enum file_io_error error)
{
    file_io_errno = error;
    return -1;
}

intptr_t file_io_store(word_t address, const void *bytes, size_t size)
{
    hooks_before_write(address, size);
    return memory_write(address, bytes, size) ? 0 : file_io_fail(FILE_IO_EFAULT);
}

// F RESULT [,ERRNO [,C]]    C means that the user pressed Ctrl-C.
static intptr_t read_result(struct request *request)
{
    bool has_failed = request_accept(request, "-");
    word_t result = request_read_number(request);
    unsigned error = request_accept(request, ",") ? request_read_number(request) : 0;
    bool is_interrupted = request_accept(request, ",C");

    if (is_interrupted) {
        connection_note_interrupt_stop();
        stop_with(STOP_SIGNAL, SIGNAL_INT);
    }
    if (is_interrupted && error == FILE_IO_EINTR)
        return -1;
    file_io_result = is_interrupted ? STEP_STOPPED_AFTER : STEP_DONE;
    return has_failed ? file_io_fail(error) : (intptr_t)result;
}

intptr_t file_io_call(const char *format, word_t first, word_t second, word_t third,
                      word_t fourth)
{
    file_io_result = STEP_STOPPED_BEFORE;
    console_flush();
    if (stop_if_requested())
        return -1;
    if (connection_is_attached()) {
        reply_begin();
        reply_printf(format, first, second, third, fourth);
        connection_send_stop_reply();
    }
    for (;;) {
        struct request request = connection_receive();
        if (request_accept(&request, "F"))
            return read_result(&request);
        connection_push_back();
        if (!request_accept_any(&request, BUFFER_PACKETS))
            break;
        server_handle_packet();
    }
    stop_with(STOP_NEW_CLIENT, SIGNAL_TRAP);
    return -1;
}
