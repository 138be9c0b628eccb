// What the emulated UART cannot produce: framing, parity and overrun errors.
// Links: stub/rsp/receiver.c stub/rsp/request.c stub/base/crc.c
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include "port/board.h"
#include "rsp/receiver.h"

#include <cmocka.h>

static const char *const packets[] = {"$m8000,4#95", "\373Aqpistub#c2e03b3c"};
static struct receiver receiver;

// Returns the number of valid packets. The UART reports an error at `error_index`.
static unsigned feed_packet(const char *packet, size_t error_index, bool is_byte_lost)
{
    unsigned valid_count = 0;

    for (size_t i = 0; packet[i]; i++) {
        if (i == error_index)
            valid_count += receiver_feed(&receiver, SERIAL_CORRUPT) == RX_PACKET;
        if (i != error_index || !is_byte_lost)
            valid_count += receiver_feed(&receiver, (uint8_t)packet[i]) == RX_PACKET;
    }
    return valid_count;
}

static void an_error_anywhere_rejects_the_packet(void **state)
{
    (void)state;
    for (size_t i = 0; i < ARRAY_SIZE(packets); i++)
        for (size_t error_index = 1; error_index < strlen(packets[i]); error_index++) {
            assert_int_equal(feed_packet(packets[i], error_index, false), 0);
            assert_int_equal(feed_packet(packets[i], error_index, true), 0);
            receiver.state = BETWEEN_PACKETS; // as after a timeout
            assert_int_equal(feed_packet(packets[i], SIZE_MAX, false), 1);
        }
}

static void an_error_between_packets_is_ignored(void **state)
{
    (void)state;
    for (size_t i = 0; i < ARRAY_SIZE(packets); i++)
        assert_int_equal(feed_packet(packets[i], 0, false), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_error_anywhere_rejects_the_packet),
        cmocka_unit_test(an_error_between_packets_is_ignored),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
