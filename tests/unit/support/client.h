// A client that talks to the stub through the fake serial port. It checks each frame's
// checksum, and prints every packet, so that a failed test shows the exchange.
#pragma once

#include <string.h>

#include "tests/unit/fake_target.h"
#include "tests/unit/support/assembler.h"
#include "tests/unit/support/framing.h"
#include "tests/unit/support/runner.h"

#define PRINTF_LIKE __attribute__((format(printf, 1, 2)))

// The stub's error replies, which hold errno's numbers.
#define TOO_LONG "E07"
#define BAD_ADDRESS "E0e"
#define MALFORMED "E16"
#define NO_SPACE "E1c"
#define UNSUPPORTED ""

#define DATA 0x12000 // RAM that no test program's code reaches
#define MILLISECONDS 1000
#define SECONDS 1000000

// Boots with these instructions at 0x11000, and reads the stub's announcement.
#define BOOT(...) \
    boot_program((uint32_t[]){__VA_ARGS__}, sizeof(uint32_t[]){__VA_ARGS__})
void boot_program(const uint32_t *program, size_t size);
void read_boot_marker(void);

// ---- Packets ----

// From now on, sends CRC frames, as the helper does.
void use_crc_frames(void);

PRINTF_LIKE void send_packet(const char *format, ...);
// Sends `prefix`, followed by binary data.
void send_binary(const char *prefix, const void *bytes, size_t size);
// Acknowledges the next reply, and returns its payload, which may be binary.
const char *read_reply(void);
size_t get_reply_size(void);
PRINTF_LIKE const char *send_request(const char *format, ...); // and reads the reply

// These return and clear what read_reply has passed over.
const char *take_console_text(void);
const char *take_notifications(void); // with a space after each

// ---- Unframed bytes ----

void send_text(const char *text);
// Returns all that the stub sends in this time. Nothing is acknowledged.
const char *read_text(uint32_t duration_us);

// ---- Common requests ----

uint32_t read_register(unsigned number);
void write_register(unsigned number, uint32_t value);
uint32_t read_word(uint32_t address);
void write_memory(uint32_t address, const void *bytes, size_t size);
void write_word(uint32_t address, uint32_t value);
// Returns the final reply. The command's output is console text.
const char *run_monitor(const char *command);
// Lets a running program go on for a while, sends Ctrl-C, and returns the stop reply.
const char *interrupt_after(uint32_t duration_us);

// These return a string that is valid until the next call.
const char *encode_hex(const void *bytes, size_t size);
PRINTF_LIKE const char *format_string(const char *format, ...);
const char *truncate_string(const char *text, size_t length);

// ---- Assertions ----

#define assert_starts_with(text, prefix) \
    assert_string_equal(truncate_string(text, strlen(prefix)), prefix)
#define assert_contains(text, part) assert_non_null(strstr(text, part))

#define assert_reply(request, expected) \
    assert_string_equal(send_request("%s", request), expected)
#define assert_ok(...) assert_string_equal(send_request(__VA_ARGS__), "OK")
#define assert_console(expected) assert_string_equal(take_console_text(), expected)
#define assert_monitor_ok(command) assert_string_equal(run_monitor(command), "OK")
#define assert_register(number, expected) \
    assert_int_equal(read_register(number), expected)

// Each of the requests gets the reply `expected`.
#define assert_each_reply(expected, ...)                  \
    do {                                                  \
        const char *const requests[] = {__VA_ARGS__};     \
        for (size_t i = 0; i < ARRAY_SIZE(requests); i++) \
            assert_reply(requests[i], expected);          \
    } while (0)

// The program stops at `pc`, with a reply that starts with `prefix`.
#define assert_stop(request, prefix, pc)                         \
    do {                                                         \
        assert_starts_with(send_request("%s", request), prefix); \
        assert_register(PC, pc);                                 \
    } while (0)

// The same for a SIGTRAP with no other reason: the first register follows the signal.
#define assert_trap(request, pc) assert_stop(request, "T05b:", pc)
