// A program that makes one semihosting call. With the host's 64-bit word_t, a parameter
// block has the layout of AArch64.
#pragma once

#include "tests/unit/support/client.h"

// From Arm's specification, and deliberately not shared with the stub.
enum {
    SYS_OPEN = 0x01,
    SYS_CLOSE,
    SYS_WRITEC,
    SYS_WRITE0,
    SYS_WRITE,
    SYS_READ,
    SYS_READC,
    SYS_ISERROR,
    SYS_ISTTY,
    SYS_SEEK,
    SYS_FLEN = 0x0C,
    SYS_TMPNAM,
    SYS_REMOVE,
    SYS_RENAME,
    SYS_CLOCK,
    SYS_TIME,
    SYS_SYSTEM,
    SYS_ERRNO,
    SYS_GET_CMDLINE = 0x15,
    SYS_HEAPINFO,
    SYS_EXIT = 0x18,
    SYS_EXIT_EXTENDED = 0x20,
    SYS_ELAPSED = 0x30,
    SYS_TICKFREQ,
};

#define BLOCK 0x13000
#define FAILURE UINT32_MAX
#define CALL_ADDRESS 0x11000
#define AFTER_CALL 0x11004

static inline void boot_caller(void)
{
    BOOT(SVC(0x123456), SPIN);
}

// Sets up the call, with a block of up to four parameters at BLOCK.
#define PREPARE_CALL(operation, ...) prepare_call(operation, (word_t[4]){__VA_ARGS__})
static inline void prepare_call(uint32_t operation, const word_t *block)
{
    write_memory(BLOCK, block, 4 * sizeof *block);
    write_register(0, operation);
    write_register(1, BLOCK);
    write_register(PC, CALL_ADDRESS);
}

// Sends `packet`, which must complete the call. Returns the call's result.
static inline uint32_t finish_call(const char *packet)
{
    assert_trap(packet, AFTER_CALL);
    return read_register(0);
}

// Makes a call that needs no File-I/O request, and returns its result.
#define CALL(...) (PREPARE_CALL(__VA_ARGS__), finish_call("s"))

#define assert_errno(expected) assert_int_equal(CALL(SYS_ERRNO, 0), expected)
