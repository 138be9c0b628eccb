#include "tests/unit/support/framing.h"

#include "tests/unit/fake_target.h"

static uint32_t update_crc(uint32_t crc, const uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        crc ^= (uint32_t)bytes[i] << 24;
        for (int bit = 0; bit < 8; bit++)
            crc = crc << 1 ^ (crc >> 31) * 0x04C11DB7;
    }
    return crc;
}

uint32_t compute_crc(const void *bytes, size_t size)
{
    return update_crc(UINT32_MAX, bytes, size);
}

void send_bytes(const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        fake_serial_send(((const uint8_t *)bytes)[i]);
}

// Returns the sum of the bytes as sent.
static uint32_t send_escaped(const uint8_t *bytes, size_t size)
{
    uint32_t sum = 0;

    for (const uint8_t *next = bytes; next < bytes + size; next++) {
        uint8_t byte = *next;
        if (byte == '$' || byte == '#' || byte == '}' || byte == CRC_FRAME_MARKER) {
            fake_serial_send('}');
            sum += '}';
            byte ^= 0x20;
        }
        fake_serial_send(byte);
        sum += byte;
    }
    return sum;
}

void send_frame(const void *payload, size_t size, char sequence_number)
{
    fake_serial_send(sequence_number ? CRC_FRAME_MARKER : '$');
    if (sequence_number)
        fake_serial_send(sequence_number);
    uint32_t checksum = send_escaped(payload, size);
    fake_serial_send('#');
    if (sequence_number)
        checksum = update_crc(compute_crc(&sequence_number, 1), payload, size);
    for (int shift = sequence_number ? 28 : 4; shift >= 0; shift -= 4)
        fake_serial_send("0123456789abcdef"[checksum >> shift & 15]);
}
