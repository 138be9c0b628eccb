#include "tests/unit/support/client.h"

#include <stdio.h>
#include <stdlib.h>

#define REPLY_TIMEOUT_US (10 * SECONDS)
#define MAX_TEXT_SIZE 0x4000

struct buffer {
    size_t size;
    char bytes[MAX_TEXT_SIZE]; // followed by a zero
};

static struct buffer frame, console_text, notifications;
static char sequence_number; // 0 for plain packets

static void append_byte(struct buffer *buffer, int byte)
{
    assert_true(buffer->size + 1 < sizeof buffer->bytes);
    buffer->bytes[buffer->size++] = (char)byte;
    buffer->bytes[buffer->size] = '\0';
}

static const char *take_text(struct buffer *buffer)
{
    buffer->bytes[buffer->size] = '\0';
    buffer->size = 0;
    return buffer->bytes;
}

// ---- Strings ----

#define FORMAT_INTO(text, format)                         \
    do {                                                  \
        va_list arguments;                                \
        va_start(arguments, format);                      \
        vsnprintf(text, sizeof(text), format, arguments); \
        va_end(arguments);                                \
    } while (0)

const char *format_string(const char *format, ...)
{
    static char text[MAX_TEXT_SIZE];

    FORMAT_INTO(text, format);
    return text;
}

const char *truncate_string(const char *text, size_t length)
{
    static char start[MAX_TEXT_SIZE];

    snprintf(start, sizeof start, "%.*s", (int)length, text);
    return start;
}

const char *encode_hex(const void *bytes, size_t size)
{
    static char hex[MAX_TEXT_SIZE];

    assert_true(2 * size < sizeof hex);
    hex[0] = '\0';
    for (size_t i = 0; i < size; i++)
        snprintf(&hex[2 * i], 3, "%02x", ((const uint8_t *)bytes)[i]);
    return hex;
}

static uint32_t parse_hex(const char *digits, size_t count)
{
    assert_true(strspn(digits, "0123456789abcdef") >= count);
    return strtoul(truncate_string(digits, count), NULL, 16);
}

// ---- Unframed bytes ----

void send_text(const char *text)
{
    send_bytes(text, strlen(text));
}

const char *read_text(uint32_t duration_us)
{
    static struct buffer text;

    fake_board_run(duration_us);
    for (int byte; (byte = fake_serial_receive()) != SERIAL_EMPTY;)
        append_byte(&text, byte);
    return take_text(&text);
}

static int read_byte(void)
{
    int byte = fake_serial_receive();

    if (byte == SERIAL_EMPTY) {
        fake_board_run_until_output(REPLY_TIMEOUT_US);
        byte = fake_serial_receive();
    }
    if (byte == SERIAL_EMPTY)
        fail_msg("No output from the stub within %d us.", REPLY_TIMEOUT_US);
    return byte;
}

// ---- Packets ----

void use_crc_frames(void)
{
    sequence_number = 'Z';
}

void send_binary(const char *prefix, const void *bytes, size_t size)
{
    static char payload[MAX_TEXT_SIZE];
    size_t prefix_size = snprintf(payload, sizeof payload, "%s", prefix);

    printf("-> %.100s\n", prefix);
    memcpy(payload + prefix_size, bytes, size);
    if (sequence_number)
        sequence_number = sequence_number == 'Z' ? 'A' : sequence_number + 1;
    send_frame(payload, prefix_size + size, sequence_number);
}

void send_packet(const char *format, ...)
{
    static char payload[MAX_TEXT_SIZE];

    FORMAT_INTO(payload, format);
    send_binary(payload, "", 0);
}

// Reads from `byte` up to '#', and undoes escapes and run lengths. Returns the sum of
// the bytes.
static uint8_t read_payload(int byte)
{
    uint8_t sum = 0;

    take_text(&frame);
    frame.bytes[0] = '\0';
    for (; byte != '#'; byte = read_byte()) {
        int operand = byte == '}' || byte == '*' ? read_byte() : 0;
        assert_true(byte != '$' && operand != '$' && operand != '#');
        sum += byte + operand;
        if (byte != '*')
            append_byte(&frame, byte == '}' ? operand ^ 0x20 : byte);
        for (int count = byte == '*' ? operand - 29 : 0; count > 0; count--)
            append_byte(&frame, frame.bytes[frame.size - 1]);
    }
    return sum;
}

// Reads the rest of an input prompt, and logs it as the notification "input:COUNT".
static void read_input_prompt(void)
{
    char text[16];

    snprintf(text, sizeof text, "input:%02x ", read_byte() % 64);
    for (const char *next = text; *next; next++)
        append_byte(&notifications, *next);
    for (int i = 0; i < 3; i++) // the CRC
        read_byte();
}

// Reads the next frame's payload into `frame`. Returns true for a CRC frame.
static bool read_frame(void)
{
    char digits[9] = "";
    int start;

    do
        start = read_byte();
    while (start != '$' && start != CRC_FRAME_MARKER);
    bool is_crc_frame = start == CRC_FRAME_MARKER;
    int first_byte = read_byte();
    if (is_crc_frame && first_byte >= 0x80) {
        read_input_prompt();
        return read_frame();
    }
    uint8_t sum = read_payload(first_byte);
    size_t digit_count = is_crc_frame ? 8 : 2;

    for (size_t i = 0; i < digit_count; i++)
        digits[i] = (char)read_byte();
    assert_int_equal(parse_hex(digits, digit_count),
                     is_crc_frame ? compute_crc(frame.bytes, frame.size) : sum);
    if (is_crc_frame) // removes the sequence number
        memmove(frame.bytes, frame.bytes + 1, frame.size--);
    return is_crc_frame;
}

static bool is_notification(void)
{
    return !strcmp(frame.bytes, "busy") ||
           !strncmp(frame.bytes, "input:", strlen("input:"));
}

const char *read_reply(void)
{
    for (;;) {
        bool is_crc_frame = read_frame();
        if (is_crc_frame && is_notification()) {
            for (size_t i = 0; i <= frame.size; i++)
                append_byte(&notifications, frame.bytes[i] ?: ' ');
            continue;
        }
        assert_int_equal(is_crc_frame, sequence_number != 0);
        fake_serial_send('+');
        if (frame.bytes[0] != 'O' || frame.bytes[1] == 'K')
            break;
        for (size_t i = 1; i < frame.size; i += 2)
            append_byte(&console_text, (int)parse_hex(&frame.bytes[i], 2));
    }
    printf("<- %.100s\n", frame.bytes);
    return frame.bytes;
}

size_t get_reply_size(void)
{
    return frame.size;
}

const char *send_request(const char *format, ...)
{
    static char payload[MAX_TEXT_SIZE];

    FORMAT_INTO(payload, format);
    send_packet("%s", payload);
    return read_reply();
}

const char *take_console_text(void)
{
    return take_text(&console_text);
}

const char *take_notifications(void)
{
    return take_text(&notifications);
}

// ---- Common requests ----

void read_boot_marker(void)
{
    for (const char *next = "\373Aboot+$$"; *next; next++)
        assert_int_equal(read_byte(), (uint8_t)*next);
}

void boot_program(const uint32_t *program, size_t size)
{
    fake_board_power_on(program, size, true);
    read_boot_marker();
}

static uint32_t parse_word_reply(const char *reply)
{
    assert_int_equal(strlen(reply), 8);
    return __builtin_bswap32(parse_hex(reply, 8));
}

uint32_t read_register(unsigned number)
{
    return parse_word_reply(send_request("p%x", number));
}

void write_register(unsigned number, uint32_t value)
{
    assert_ok("P%x=%s", number, encode_hex(&value, sizeof value));
}

uint32_t read_word(uint32_t address)
{
    return parse_word_reply(send_request("m%x,4", address));
}

void write_memory(uint32_t address, const void *bytes, size_t size)
{
    assert_ok("M%x,%zx:%s", address, size, encode_hex(bytes, size));
}

void write_word(uint32_t address, uint32_t value)
{
    write_memory(address, &value, sizeof value);
}

const char *run_monitor(const char *command)
{
    return send_request("qRcmd,%s", encode_hex(command, strlen(command)));
}

const char *interrupt_after(uint32_t duration_us)
{
    fake_board_run(duration_us);
    send_text("\3");
    return read_reply();
}
