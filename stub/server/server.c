#include "server/server.h"

#include "server/dispatch.h"
#include "server/resume.h"
#include "server/stop_reply.h"
#include "transport/connection.h"

static void run_detached(void)
{
    connection_detach();
    resume_and_reply((struct resume){0}); // the reply is never sent
}

void server_handle_packet(void)
{
    struct request request = connection_receive();

    switch (dispatch_request(&request)) {
    case REPLY_SEND:
        connection_send_reply();
        break;
    case REPLY_SEND_STOP:
        connection_send_stop_reply();
        break;
    case REPLY_SEND_AND_RUN:
        connection_send_and_wait();
        run_detached();
        break;
    case REPLY_DISCARD:
        break;
    }
}

// A GDB that was waiting in `continue` when the board rebooted gets its prompt back.
static void report_boot_to_gdb(void)
{
    // Whether the previous program's last line was complete is not known.
    static const char message[] =
        "\nThe board has started, with the kernel on its card.\n";

    reply_begin();
    reply_put_byte('O');
    reply_put_hex(message, sizeof message - 1);
    connection_send_reply();
    stop_reply_write();
    connection_send_reply();
}

void server_run(bool waits_for_gdb)
{
    enum boot_response response = connection_announce_boot(waits_for_gdb);

    if (response == BOOT_RESPONSE_NAK)
        report_boot_to_gdb();
    else if (response == BOOT_RESPONSE_NONE)
        run_detached();
    for (;;)
        server_handle_packet();
}
