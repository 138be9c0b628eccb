#include "rsp/retransmit.h"

#include "base/crc.h"

#define MAX_HEADER_SIZE 48 // holds the name and numbers of any packet
// GDB retransmits a packet after two seconds without an acknowledgement.
#define GDB_TIMEOUT_US 1900000
#define GDB_TIMEOUT_TOLERANCE_US 700000

uint32_t get_packet_hash(const struct receiver *receiver)
{
    if (receiver->is_crc_frame)
        return receiver->checksum;
    return crc_update(receiver->sum, receiver->data,
                      MIN(receiver->length, MAX_HEADER_SIZE));
}

bool is_resume_packet(const struct receiver *receiver)
{
    struct request request = receiver_get_request(receiver);

    return request_accept_any(&request, "vCont; s S c C b F");
}

// GDB acknowledges a stop reply even if it missed the '+' before it and will
// retransmit, and its own '+' can be lost. So only the delay is reliable: GDB sends a
// second step either at once or after listing the threads, which it does before each
// prompt.
bool is_resume_retransmitted(const struct receiver *receiver,
                             struct resume_context context)
{
    if (!context.is_from_gdb || *receiver->data == 'F') // F may wait for keyboard input
        return !context.is_acknowledged;
    if (context.idle_us < GDB_TIMEOUT_US)
        return false;
    return !context.is_acknowledged ||
           context.idle_us < GDB_TIMEOUT_US + GDB_TIMEOUT_TOLERANCE_US;
}

bool has_wrong_write_length(const struct receiver *receiver)
{
    struct request request = receiver_get_request(receiver);

    if (receiver->is_crc_frame || !request_accept(&request, "X"))
        return false;
    request_read_field(&request, ',');
    word_t length = request_read_field(&request, ':');
    return !request.is_malformed && length != request_get_remaining(&request);
}
