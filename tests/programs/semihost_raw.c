// Semihosting with no C library. The test sets `path` once the program is in main.
#include <stdint.h>

#include "pistub.h"

enum {
    OPEN = 1,
    CLOSE = 2,
    WRITEC = 3,
    WRITE = 5,
    READ = 6,
    READC = 7,
    SEEK = 0xA,
    FLEN = 0xC,
    TIME = 0x11,
    ERRNO = 0x13,
    EXIT_EXTENDED = 0x20,
};

#ifdef __aarch64__
#define TRAP "hlt #0xf000"
#define LINK_REGISTER "x30"
#else
#define LINK_REGISTER "lr"
#define TRAP "svc #0x123456"
#endif

extern char _start[];
char path[200], text[16];
struct {
    intptr_t length, unread, now, key, late_write, late_errno, bad_pointer, unknown;
} results;

static __attribute__((noinline)) intptr_t call_host(uintptr_t number, const void *block)
{
    register intptr_t result __asm__("r0") = number;
    register const void *argument __asm__("r1") = block;

    __asm__ volatile(".global trap\ntrap: " TRAP
                     : "+r"(result)
                     : "r"(argument)
                     : LINK_REGISTER, "memory");
    return result;
}
#define CALL(number, ...) call_host(number, (const uintptr_t[]){__VA_ARGS__})

int main(void)
{
    enum {
        READ_AND_WRITE = 2,
        APPLICATION_EXIT = 0x20026
    };
    uintptr_t length = 0;

    pistub_print("hello $#%\n");
    call_host(WRITEC, "!");
    CALL(WRITE, 1, (uintptr_t) "? \n", 3);
    results.key = call_host(READC, 0);
    while (path[length])
        length++;
    uintptr_t file = CALL(OPEN, (uintptr_t)path, READ_AND_WRITE, length);
    results.length = CALL(FLEN, file);
    CALL(SEEK, file, 2);
    results.unread = CALL(READ, file, (uintptr_t)text, sizeof text);
    results.now = call_host(TIME, 0);
    results.bad_pointer = call_host(WRITE, (void *)-64);
    results.unknown = call_host(0x99, 0);
    pistub_break();

    uintptr_t again = CALL(OPEN, (uintptr_t)path, READ_AND_WRITE, length);
    results.late_write = CALL(WRITE, file, (uintptr_t) "end", 3);
    results.late_errno = call_host(ERRNO, 0);
    CALL(READ, again, (uintptr_t)_start, 10); // as a boot loader might
    CALL(CLOSE, again);
    pistub_break();
    return CALL(EXIT_EXTENDED, APPLICATION_EXIT, 9);
}
