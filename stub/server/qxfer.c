#include "server/qxfer.h"

#include "base/format.h"
#include "base/range.h"
#include "rsp/receiver.h"
#include "rsp/reply.h"

static struct range chunk;
static word_t position;

void qxfer_put_char(char character)
{
    if (position >= chunk.start && range_contains(chunk, position))
        reply_put_byte(character);
    position++;
}

void qxfer_printf(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    format_text(qxfer_put_char, format, arguments);
    va_end(arguments);
}

void qxfer_reply(struct request *request, void (*write_document)(void))
{
    word_t offset = request_read_field(request, ',');
    word_t length = request_read_number(request);

    if (!validate_request(request))
        return;
    length = MIN(length, PACKET_MAX_SIZE - 1);
    chunk.size = position = 0;
    write_document(); // only to measure it
    reply_put_byte(position > offset && position - offset > length ? 'm' : 'l');
    chunk = (struct range){offset, length};
    position = 0;
    write_document();
}
