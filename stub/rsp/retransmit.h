// Distinguishes a retransmitted packet from a new, identical one (docs/protocol.md).
#pragma once

#include "rsp/receiver.h"

// Equal for two copies of one packet.
uint32_t get_packet_hash(const struct receiver *receiver);

// Whether the packet resumes the program, and so must not be handled twice.
bool is_resume_packet(const struct receiver *receiver);

// The context of a plain resume packet that equals the previous packet.
struct resume_context {
    bool is_from_gdb;
    bool is_acknowledged; // the stop reply to the previous packet
    uint32_t idle_us;     // since the client last sent anything
};

bool is_resume_retransmitted(const struct receiver *receiver,
                             struct resume_context context);

// A lost or duplicated zero byte changes an X packet's length, but not its sum.
bool has_wrong_write_length(const struct receiver *receiver);
