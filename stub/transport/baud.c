#include "transport/baud.h"

#include "port/board.h"

#define RAISED_RATE_TIMEOUT_US 400000

static uint32_t current_rate = SERIAL_DEFAULT_BAUD, requested_rate, last_reply_us;

static void set_rate(uint32_t rate)
{
    if (rate != current_rate)
        serial_set_baud(current_rate = rate);
}

void baud_request_rate(uint32_t rate)
{
    requested_rate = rate;
}

void baud_note_reply(void)
{
    if (requested_rate)
        set_rate(requested_rate);
    requested_rate = 0;
    if (current_rate != SERIAL_DEFAULT_BAUD)
        last_reply_us = board_get_time_us();
}

bool baud_check_timeout(void)
{
    if (current_rate != SERIAL_DEFAULT_BAUD &&
        board_get_time_us() - last_reply_us > RAISED_RATE_TIMEOUT_US)
        baud_restore_default();
    return current_rate != SERIAL_DEFAULT_BAUD;
}

void baud_restore_default(void)
{
    set_rate(SERIAL_DEFAULT_BAUD);
}
