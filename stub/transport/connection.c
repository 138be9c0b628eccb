#include "transport/connection.h"

#include "port/board.h"
#include "rsp/reply.h"
#include "rsp/retransmit.h"
#include "transport/baud.h"
#include "transport/program_input.h"
#include "transport/program_output.h"
#include "transport/receive.h"

#define ACK_TIMEOUT_US 1000000
#define RESPONSE_TIMEOUT_US 200000 // for a client that is already reading
#define SAME_COMMAND_US \
    300000 // GDB resumes this soon after a stop that it does not show
#define MAX_RETRANSMISSIONS 3
#define MAX_WRONG_LENGTH_WRITES 4 // then the X packet is accepted, and gets an error
#define MAX_KEEPALIVE_ERRORS 32
// "$$" is a corrupt packet, to which a waiting GDB responds with '-'. The marker has no
// '#', since LLDB cannot connect if a complete packet is unread (docs/protocol.md).
#define BOOT_MARKER "\373Aboot+$$" // begins with CRC_FRAME_START

static struct {
    bool is_attached, uses_crc, is_unresponsive;
    bool reads_xml, is_gdb;                   // only GDB reads the threads as XML
    unsigned error_count, wrong_length_count; // consecutive
    uint32_t last_activity_us;
} client;

// The last accepted request, and its reply.
static struct {
    uint32_t hash;
    bool is_pending; // connection_receive has yet to return it
    bool is_reply_sent, is_acknowledged, is_stop_reply;
    bool is_superseded; // by a request that arrived corrupt
    bool is_lldb_handshake;
    unsigned retransmissions_left;
} exchange;

// A Ctrl-C that has crossed another stop's reply on the line. The helper keeps its own.
static struct {
    bool is_pending, was_stop_requested, is_stop_internal;
    uint32_t time_us;
} late_interrupt;

static char sequence_number = 'A' - 1;

bool connection_is_attached(void)
{
    return client.is_attached;
}

bool connection_uses_crc(void)
{
    return client.uses_crc;
}

bool connection_accepts_output_frames(void)
{
    return client.is_attached && client.uses_crc && !exchange.is_pending;
}

void connection_detach(void)
{
    client.is_attached = false;
}

void connection_push_back(void)
{
    exchange.is_pending = true;
}

bool connection_has_pending_input(void)
{
    return exchange.is_pending || is_interrupt_requested ||
           (client.uses_crc && program_input_is_requested());
}

// ---- Sending ----

static void write_text(const char *text)
{
    board_acquire_uart();
    program_output_flush();
    while (*text)
        serial_write_byte(*text++);
}

static void transmit_reply(void)
{
    board_acquire_uart();
    program_output_flush();
    reply_emit(serial_write_byte, client.uses_crc ? sequence_number : 0);
}

static void transmit_new_reply(void)
{
    sequence_number = sequence_number == 'Z' ? 'A' : sequence_number + 1;
    exchange.is_acknowledged = exchange.is_superseded = exchange.is_stop_reply = false;
    exchange.retransmissions_left = 0;
    transmit_reply();
}

void connection_send_keepalive(void)
{
    if (client.reads_xml)
        write_text("%#00");
}

// A long packet on a noisy line may need more tries than GDB's three or four.
static void count_error(void)
{
    if (++client.error_count > 1 && client.error_count < MAX_KEEPALIVE_ERRORS)
        connection_send_keepalive();
}

static void handle_nak(void)
{
    // GDB has stopped retransmitting a newer request, and would take the old reply for
    // that request's.
    if (exchange.is_superseded && !client.uses_crc && !exchange.retransmissions_left)
        reply_set_status(ERROR_CORRUPT);
    count_error();
    transmit_reply();
}

void connection_send_reply(void)
{
    board_acquire_uart();
    if (program_input_poll_reset() && client.uses_crc)
        connection_send_notification("input:reset");
    transmit_new_reply();
    exchange.is_reply_sent = true;
    baud_note_reply();
}

void connection_send_notification(const char *text)
{
    program_output_flush();
    reply_emit_notification(serial_write_byte_shared, text);
}

void connection_send_stop_reply(void)
{
    connection_send_reply();
    program_input_note_stop();
    exchange.is_stop_reply = true;
    exchange.retransmissions_left = MAX_RETRANSMISSIONS;
    client.last_activity_us = board_get_time_us();
}

// ---- Receiving ----

static void accept_request(uint32_t hash)
{
    struct request request = receiver_get_request(&serial_receiver);

    client.is_attached = true;
    client.is_unresponsive = false;
    client.error_count = client.wrong_length_count = 0;
    client.uses_crc = serial_receiver.is_crc_frame;
    if (client.uses_crc || request_accept(&request, "qSupported")) {
        client.reads_xml = client.is_gdb = false;
    } else if (request_accept(&request, "qXfer:")) {
        client.reads_xml = true;
        client.is_gdb |= request_accept(&request, "threads");
    }
    exchange = (typeof(exchange)){.hash = hash, .is_pending = true};
    exchange.is_lldb_handshake = request_accept(&request, "QStartNoAckMode");
}

// With a second '+', the loss of one does not make GDB retransmit a step.
static void send_ack(void)
{
    bool is_doubled =
        !serial_receiver.is_crc_frame && is_resume_packet(&serial_receiver);

    write_text(is_doubled ? "++" : "+");
}

// For a packet that equals the previous one. Only a resume is unsafe to handle twice.
static bool is_retransmission(uint32_t arrival_us)
{
    struct resume_context context = {client.is_gdb, exchange.is_acknowledged,
                                     arrival_us - client.last_activity_us};

    if (serial_receiver.is_crc_frame)
        return true;
    if (!is_resume_packet(&serial_receiver))
        return false;
    return !exchange.is_reply_sent ||
           (exchange.is_stop_reply &&
            is_resume_retransmitted(&serial_receiver, context));
}

// The helper gets one '+' per request: it would take a second for the program's output.
static void handle_retransmission(void)
{
    exchange.is_superseded = false;
    if (!client.uses_crc)
        send_ack();
    if (exchange.is_reply_sent)
        transmit_reply();
    else if (client.uses_crc)
        connection_send_notification("busy");
}

// Returns RX_NONE, or a later event that replaces the packet.
static enum rx_event handle_packet(void)
{
    uint32_t hash = get_packet_hash(&serial_receiver);
    bool is_duplicate = client.is_attached && hash == exchange.hash;
    uint32_t arrival_us = is_duplicate ? board_get_time_us() : 0;

    if (is_duplicate && !serial_receiver.is_crc_frame && exchange.is_reply_sent &&
        !exchange.is_acknowledged) {
        // After a spurious '-' the client has sent two copies, and is about to read the
        // first reply. A second reply would put every later one out of step.
        enum rx_event next = receive_event(RESPONSE_TIMEOUT_US);
        if (next != RX_NONE && next != RX_INTERRUPT)
            return next;
    }
    if (is_duplicate && is_retransmission(arrival_us)) {
        handle_retransmission();
    } else {
        program_output_discard(); // any that is left was for an earlier client
        send_ack();
        accept_request(hash);
    }
    return RX_NONE;
}

// Sends one '-' per burst, however many frames the errors have split it into.
static enum rx_event handle_corrupt_packet(void)
{
    enum rx_event next = receive_until_idle();

    if (next == RX_NONE) {
        exchange.is_superseded = true;
        count_error();
        write_text("-");
    }
    return next;
}

// Receives one event. Handles a packet or an acknowledgement before returning it.
static enum rx_event process_event(uint32_t timeout_us)
{
    enum rx_event event = receive_event(timeout_us);

    while (event == RX_PACKET || event == RX_CORRUPT) {
        bool is_corrupt = event == RX_CORRUPT ||
                          (has_wrong_write_length(&serial_receiver) &&
                           client.wrong_length_count++ < MAX_WRONG_LENGTH_WRITES);
        event = is_corrupt ? handle_corrupt_packet() : handle_packet();
        if (event == RX_NONE)
            return RX_PACKET;
    }
    if (event == RX_OVERSIZED) {
        program_output_discard();
        write_text("+");
        accept_request(0);
        exchange.is_pending = false;
        reply_set_status(ERROR_NO_SPACE);
        connection_send_reply();
    } else if (event == RX_ACK) {
        exchange.is_acknowledged = true;
        exchange.retransmissions_left = client.error_count = 0;
        client.last_activity_us = exchange.is_stop_reply ? board_get_time_us() : 0;
    } else if (event == RX_OUTPUT_ACK) {
        program_output_handle_ack(serial_receiver.unframed_byte);
    } else if (event == RX_NAK) {
        program_output_retransmit();
    }
    return event;
}

// As process_event, while the program cannot be given input.
static enum rx_event process_event_while_halted(uint32_t timeout_us)
{
    enum rx_event event = process_event(timeout_us);

    if (event == RX_INPUT_REQUEST)
        program_input_note_request();
    return event;
}

static void handle_timeout(void)
{
    if (exchange.retransmissions_left) {
        exchange.retransmissions_left--;
        transmit_reply();
    } else if (!client.is_attached) {
        board_show_waiting(true);
    }
}

static void note_late_interrupt(void)
{
    if (!is_interrupt_requested || client.uses_crc ||
        late_interrupt.was_stop_requested ||
        !(exchange.retransmissions_left || late_interrupt.is_stop_internal))
        return;
    late_interrupt.is_pending = true;
    late_interrupt.time_us = board_get_time_us();
}

void connection_note_interrupt_stop(void)
{
    late_interrupt = (typeof(late_interrupt)){.was_stop_requested = true};
}

void connection_note_internal_stop(void)
{
    late_interrupt = (typeof(late_interrupt)){.is_stop_internal = true};
}

// LLDB parses an unread boot marker as the start of its first reply. It then sends '-',
// but accepts the reply, so a retransmission would put all later ones out of step.
static void finish_lldb_handshake(void)
{
    exchange.is_lldb_handshake = false;
    // After it discards the marker's first bytes, LLDB blocks until more input arrives.
    if (process_event_while_halted(ACK_TIMEOUT_US) == RX_NONE) {
        write_text("+");
        process_event_while_halted(ACK_TIMEOUT_US);
    }
}

struct request connection_receive(void)
{
    board_acquire_uart();
    if (exchange.is_lldb_handshake && exchange.is_reply_sent)
        finish_lldb_handshake();
    while (!exchange.is_pending) {
        note_late_interrupt();
        uint32_t timeout_us =
            baud_check_timeout() || !client.is_attached ? 0 : NO_TIMEOUT;
        enum rx_event event = process_event_while_halted(
            exchange.retransmissions_left ? ACK_TIMEOUT_US : timeout_us);
        bool is_stop_reply_lost = exchange.is_stop_reply && !exchange.is_acknowledged &&
                                  !exchange.retransmissions_left;
        if (event == RX_NAK && exchange.is_reply_sent)
            handle_nak();
        else if (event == RX_INTERRUPT && is_stop_reply_lost)
            transmit_reply();
        else if (event == RX_NONE)
            handle_timeout();
    }
    board_show_waiting(false);
    exchange.is_pending = is_interrupt_requested = false;
    return receiver_get_request(&serial_receiver);
}

bool connection_send_and_wait(void)
{
    transmit_new_reply();
    for (int timeout_count = 0; !client.is_unresponsive && !exchange.is_pending;) {
        enum rx_event event = process_event_while_halted(ACK_TIMEOUT_US);
        if (event == RX_ACK)
            return true;
        if (event == RX_NAK) {
            count_error();
            transmit_reply();
        } else if (event == RX_NONE) {
            client.is_unresponsive = ++timeout_count == MAX_RETRANSMISSIONS;
            transmit_reply();
        }
    }
    return false;
}

void connection_wait_for_output(bool (*is_done)(void))
{
    while (!is_done()) {
        board_acquire_uart();
        program_output_poll();
        process_event_while_halted(0);
    }
}

enum boot_response connection_announce_boot(bool must_wait)
{
    write_text(BOOT_MARKER);
    while (!exchange.is_pending) {
        enum rx_event event =
            process_event_while_halted(must_wait ? 0 : RESPONSE_TIMEOUT_US);
        if (event == RX_NAK)
            return BOOT_RESPONSE_NAK;
        if (event == RX_NONE && !must_wait)
            return BOOT_RESPONSE_NONE;
        if (event == RX_NONE)
            board_show_waiting(true);
    }
    return BOOT_RESPONSE_PACKET;
}

// ---- While the program runs ----

enum poll_result connection_poll(void)
{
    baud_restore_default();
    program_output_poll();
    bool has_prompted = client.uses_crc && program_input_prompt();
    uint32_t timeout_us = 0;

    if (late_interrupt.is_pending) {
        late_interrupt.is_pending = false;
        is_interrupt_requested |=
            late_interrupt.is_stop_internal ||
            board_get_time_us() - late_interrupt.time_us < SAME_COMMAND_US;
    }
    late_interrupt.is_stop_internal = false;
    while (!exchange.is_pending && !is_interrupt_requested) {
        enum rx_event event = process_event(has_prompted ? ACK_TIMEOUT_US : timeout_us);
        if (event == RX_INPUT && client.uses_crc) {
            program_input_receive(has_prompted);
            break;
        }
        if (event == RX_NONE || (event == RX_INPUT_END && has_prompted))
            break;
        if (event == RX_INPUT_REQUEST && client.uses_crc && !has_prompted) {
            program_input_note_request();
            has_prompted = program_input_prompt();
        }
        // A packet that overran the FIFO will be retransmitted, so keep receiving.
        if (event == RX_PACKET && exchange.is_superseded)
            timeout_us = RESPONSE_TIMEOUT_US;
    }
    if (exchange.is_pending)
        return POLL_PACKET;
    late_interrupt.was_stop_requested = is_interrupt_requested;
    is_interrupt_requested = false;
    return late_interrupt.was_stop_requested ? POLL_INTERRUPT : POLL_IDLE;
}
