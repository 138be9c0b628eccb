// QEMU delivers a byte only when its FIFO has space, so overruns are calculated for
// the worst case: the host answers at once, and sends back to back all that the board
// reads before its own next byte.
#include "serial_line.h"

#include <asm/termbits.h>
#include <stdlib.h>
#include <sys/ioctl.h>

#include "cost.h"

#define BITS_PER_BYTE 10
#define RATE_TOLERANCE_PERCENT 3

// Times are nanoseconds on the clock of the core that last used the UART.
static struct {
    const struct core *core;
    int64_t last_event; // after a transmission, when its last bit will have left
    int64_t backlog;    // how long the oldest unread byte has been waiting
    bool was_empty;
    // After the backlog has exceeded the FIFO, how many more bytes would prove that the
    // host was still sending.
    unsigned bytes_until_overrun;
} line;

static bool matches_host_rate(unsigned baud_rate, unsigned *host_rate)
{
    struct termios2 settings;

    if (ioctl(board.host_terminal, TCGETS2, &settings) != 0)
        g_error("cannot read the terminal's baud rate: %s", g_strerror(errno));
    *host_rate = settings.c_ospeed;
    return labs((long)baud_rate - (long)*host_rate) * 100 <=
           (long)*host_rate * RATE_TOLERANCE_PERCENT;
}

static void check_rate(const struct core *core, unsigned baud_rate, bool is_transmit)
{
    static bool matched_before = true;
    unsigned host_rate;
    bool matches = matches_host_rate(baud_rate, &host_rate);

    // The host may have seen a reply's last byte, and changed its rate, before now.
    if (!matches && !(is_transmit && matched_before))
        report_violation(core, false, "baud-rate",
                         "the board %s at %u baud, and the host is set to %u",
                         is_transmit ? "sends" : "receives", baud_rate, host_rate);
    matched_before = matches;
}

static int64_t get_byte_time(struct uart_format format)
{
    return BITS_PER_BYTE * 1000000000LL / MAX(format.baud_rate, 1);
}

static int64_t get_time(const struct core *core)
{
    int64_t now = (int64_t)cost_get_nanoseconds(core);

    if (core != line.core)
        line.last_event = now;
    line.core = core;
    return now;
}

void serial_line_on_transmit(const struct core *core, struct uart_format format)
{
    int64_t now = get_time(core), byte_time = get_byte_time(format);

    check_rate(core, format.baud_rate, true);
    // A sender that is further ahead than the FIFO holds would have had to wait.
    line.last_event =
        MIN(MAX(line.last_event, now) + byte_time, now + format.fifo_depth * byte_time);
    line.backlog = line.bytes_until_overrun = 0;
    line.was_empty = true;
}

void serial_line_on_empty(const struct core *core)
{
    int64_t now = get_time(core);

    // QEMU's FIFO also runs empty within a packet, so the backlog stays.
    if (!line.was_empty)
        line.backlog += now - line.last_event;
    line.last_event = MAX(line.last_event, now);
    line.was_empty = true;
}

void serial_line_on_stub_entry(const struct core *core)
{
    if (core == line.core)
        line.last_event = MAX(line.last_event, get_time(core));
}

void serial_line_on_receive(const struct core *core, struct uart_format format)
{
    int64_t now = get_time(core), byte_time = get_byte_time(format);
    int64_t elapsed = now - line.last_event;

    check_rate(core, format.baud_rate, false);
    if (line.bytes_until_overrun && --line.bytes_until_overrun == 0)
        report_violation(core, false, "fifo-overrun",
                         "at %u baud the reader falls more than %u bytes behind",
                         format.baud_rate, format.fifo_depth);
    line.backlog = line.was_empty ? MAX(line.backlog, elapsed) : line.backlog + elapsed;
    if (!line.bytes_until_overrun && line.backlog > format.fifo_depth * byte_time)
        line.bytes_until_overrun = format.fifo_depth;
    line.backlog = MAX(line.backlog - byte_time, 0);
    line.last_event = now;
    line.was_empty = false;
}
