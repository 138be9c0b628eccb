// For `pistub run`. Its first argument names the scenario.
#include <stdbool.h>
#include <stdint.h>

#include "pistub.h"

#define REGISTER(offset) (*(volatile uint32_t *)(uintptr_t)(PERIPHERALS + (offset)))
#define UART_DATA REGISTER(0x201000)
#define UART_FLAGS REGISTER(0x201018)
#define UART_RX_EMPTY 0x10
#define UART_TX_FULL 0x20
#define APPLICATION_EXIT 0x20026
#define RUN_TIME_ERROR 0x20023

enum {
    OPEN = 1,
    CLOSE = 2,
    WRITE = 5,
    READ = 6,
    SEEK = 0xA,
    FLEN = 0xC,
    REMOVE = 0xE,
    RENAME = 0xF,
    SYSTEM = 0x12,
    ERRNO = 0x13,
    GET_CMDLINE = 0x15,
    EXIT_EXTENDED = 0x20,
};
enum {
    MODE_READ = 0,
    MODE_WRITE = 4,
    MODE_APPEND = 8
};

#ifdef __aarch64__
#define TRAP "hlt #0xf000"
#define LINK_REGISTER "x30"
#else
#define TRAP "svc #0x123456"
#define LINK_REGISTER "lr"
#endif

static char command_line[256], buffer[4096];

static __attribute__((noinline)) intptr_t call_host(uintptr_t number, const void *block)
{
    register intptr_t result __asm__("r0") = number;
    register const void *argument __asm__("r1") = block;

    __asm__ volatile(TRAP : "+r"(result) : "r"(argument) : LINK_REGISTER, "memory");
    return result;
}
#define CALL(number, ...) call_host(number, (uintptr_t[]){__VA_ARGS__})
#define TEXT(literal) (uintptr_t)(literal), sizeof(literal) - 1
#define OPEN_FILE(name, mode) CALL(OPEN, (uintptr_t)(name), mode, sizeof(name) - 1)

static void put_byte(uint8_t byte)
{
    while (UART_FLAGS & UART_TX_FULL) {
    }
    UART_DATA = byte;
}

static uint8_t get_byte(void)
{
    while (UART_FLAGS & UART_RX_EMPTY) {
    }
    return UART_DATA;
}

// The command line starts with two quoted words: the program's name and the scenario.
static bool is_scenario(const char *name)
{
    const char *next = command_line;

    for (int quote_count = 0; *next && quote_count < 3;)
        quote_count += *next++ == '"';
    while (*name && *name == *next)
        name++, next++;
    return !*name && *next == '"';
}

static int write_streams(void)
{
    for (unsigned byte = 0; byte < 256; byte++)
        buffer[byte] = byte;
    CALL(WRITE, OPEN_FILE(":tt", MODE_WRITE), (uintptr_t)buffer, 256);
    CALL(WRITE, OPEN_FILE(":tt", MODE_APPEND), TEXT("error\0\xFF"));
    pistub_print(command_line);
    for (unsigned byte = 0; byte < 256; byte++)
        put_byte(buffer[byte]);
    put_byte(0xFB); // starts a frame
    return 42;
}

// The input starts with its size, in two bytes.
static int echo_uart(void)
{
    unsigned size = get_byte();

    for (size += get_byte() << 8; size; size--)
        put_byte(get_byte());
    return 0;
}

static void copy_to_end(uintptr_t source, uintptr_t destination)
{
    for (;;) {
        uintptr_t size =
            sizeof buffer - CALL(READ, source, (uintptr_t)buffer, sizeof buffer);
        if (!size)
            return;
        CALL(WRITE, destination, (uintptr_t)buffer, size);
    }
}

// The UART is offered the input first, for as long as it takes to print.
static int echo_semihosting(void)
{
    for (int count = 0; count < 3; count++)
        pistub_print(">");
    copy_to_end(OPEN_FILE(":tt", MODE_READ), OPEN_FILE(":tt", MODE_WRITE));
    return CALL(EXIT_EXTENDED, APPLICATION_EXIT, 7);
}

static int use_files(void)
{
    uintptr_t source = OPEN_FILE("my input", MODE_READ);
    uintptr_t copy = OPEN_FILE("temporary", MODE_WRITE);

    CALL(SEEK, source, 2);
    copy_to_end(source, copy);
    put_byte(CALL(FLEN, copy) / 1000);
    CALL(CLOSE, copy);
    CALL(RENAME, TEXT("temporary"), TEXT("copy"));
    CALL(REMOVE, TEXT("my input"));
    OPEN_FILE("my input", MODE_READ);
    put_byte(call_host(ERRNO, 0));
    OPEN_FILE("../outside", MODE_WRITE);
    put_byte(call_host(ERRNO, 0));
    CALL(SYSTEM, TEXT("true"));
    put_byte(call_host(ERRNO, 0));
    return 0;
}

static __attribute__((noipa)) int crash(void)
{
    __asm__ volatile("udf #0");
    return 0;
}

static __attribute__((noipa)) void spin(void)
{
    pistub_print("spinning\n");
    for (;;) {
    }
}

static void print_blocks(unsigned count)
{
    for (unsigned block = 0; block < count; block++) {
        for (unsigned index = 0; index < sizeof buffer; index++)
            buffer[index] = block + index;
        for (uintptr_t left = sizeof buffer; left;)
            left = CALL(WRITE, 1, (uintptr_t)buffer + sizeof buffer - left, left);
    }
}

static void reboot(void)
{
    REGISTER(0x100024) = 0x5A000001; // PM_WDOG
    REGISTER(0x10001C) = 0x5A000020; // PM_RSTC
    spin();
}

int main(void)
{
    REGISTER(0x200004) = 044 << 12; // GPFSEL1: the PL011 gets GPIO14 and GPIO15
    CALL(GET_CMDLINE, (uintptr_t)command_line, sizeof command_line);
    if (is_scenario("streams"))
        return write_streams();
    if (is_scenario("uart"))
        return echo_uart();
    if (is_scenario("semihosting"))
        return echo_semihosting();
    if (is_scenario("files"))
        return use_files();
    if (is_scenario("crash"))
        return crash() + 1;
    if (is_scenario("unfinished")) {
        pistub_print("first");
        (void)REGISTER(0xB420); // the ARM timer, which QEMU lacks
        pistub_print("second");
        return crash();
    }
    if (is_scenario("spin"))
        spin();
    if (is_scenario("blocks"))
        print_blocks(64);
    if (is_scenario("flood"))
        for (unsigned count = 0;; count++)
            put_byte(count);
    if (is_scenario("reboot"))
        reboot();
    if (is_scenario("break"))
        pistub_break();
    if (is_scenario("abort"))
        CALL(EXIT_EXTENDED, RUN_TIME_ERROR, 0);
    if (is_scenario("halt")) // main's frame is still on the stack
        ((void (*)(void))__builtin_return_address(0))();
    return 0;
}
