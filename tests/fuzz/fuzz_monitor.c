// Any text after `monitor`, on the fake target.
// Options: -max_len=40
#include "connection.h"
#include "rsp/receiver.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char packet[PACKET_MAX_SIZE] = "qRcmd,";
    size_t length = strlen(packet);

    for (size_t i = 0; i < size && length < sizeof packet; i++) {
        packet[length++] = "0123456789abcdef"[data[i] >> 4];
        packet[length++] = "0123456789abcdef"[data[i] & 15];
    }
    begin_connection();
    send_request(packet, length, 0);
    end_connection();
    return 0;
}
