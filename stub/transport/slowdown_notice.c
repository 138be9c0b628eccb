#include "transport/slowdown_notice.h"

#include "rsp/reply.h"
#include "transport/connection.h"
#include "transport/console.h"

void slowdown_notice_send(const char *cause_names, unsigned factor)
{
    if (connection_is_attached() && connection_uses_crc()) {
        console_begin_line();
        reply_begin();
        reply_printf("Oslow:%s:%u", cause_names, factor);
        connection_send_and_wait();
        reply_begin();
    } else {
        console_printf(SLOWDOWN_NOTICE_FORMAT, cause_names, factor);
        console_flush();
    }
}
