// The connection to a client: acknowledgements, retransmission and Ctrl-C.
#pragma once

#include "rsp/request.h"

// Whether a client has sent a packet since power-on or connection_detach.
bool connection_is_attached(void);
bool connection_uses_crc(void);
// Whether the client reads the frames of transport/program_output.h.
bool connection_accepts_output_frames(void);
void connection_detach(void);

// Waits for a packet and acknowledges it. The request is valid until the next call of a
// function that receives.
struct request connection_receive(void);
// Makes the next connection_receive return the same packet.
void connection_push_back(void);

// These three send the reply of rsp/reply.h.
void connection_send_reply(void);
void connection_send_stop_reply(void); // retransmitted unless it is acknowledged
bool connection_send_and_wait(void);   // for the acknowledgement; false on a timeout

// Sends a CRC frame that is not acknowledged.
void connection_send_notification(const char *text);
// Sends an empty notification, which resets GDB's retry count (3 tries of 2 s).
void connection_send_keepalive(void);
// Transmits the program's output and handles responses, until `is_done` returns true.
void connection_wait_for_output(bool (*is_done)(void));

enum boot_response {
    BOOT_RESPONSE_NONE,
    BOOT_RESPONSE_NAK,    // from a stock GDB that is waiting for a stop reply
    BOOT_RESPONSE_PACKET, // which connection_receive will return
};

// Sends the boot marker, and waits for a response: only briefly, unless `must_wait`.
enum boot_response connection_announce_boot(bool must_wait);

enum poll_result {
    POLL_IDLE,
    POLL_INTERRUPT, // Ctrl-C
    POLL_PACKET,    // from a new client; connection_receive will return it
};

// Handles the input that has arrived while the program runs.
enum poll_result connection_poll(void);
// For a Ctrl-C that the client has reported in a packet. It may have sent the byte too,
// which must not cause a second stop.
void connection_note_interrupt_stop(void);
// For a stop after which GDB resumes by itself. A Ctrl-C during it stops the next run.
void connection_note_internal_stop(void);
// Whether connection_poll has work to do, even if the UART is empty.
bool connection_has_pending_input(void);
