#include "features/semihosting/host_calls.h"

#include "control/hooks.h"
#include "features/semihosting/confinement.h"
#include "features/semihosting/extensions_file.h"
#include "features/semihosting/file_io.h"
#include "features/semihosting/operations.h"
#include "port/cpu.h"
#include "target/memory.h"
#include "transport/connection.h"
#include "transport/console.h"

// File-I/O's flags and structures.
#define O_RDONLY 0x000
#define O_WRONLY 0x001
#define O_RDWR 0x002
#define O_APPEND 0x008
#define O_CREAT 0x200
#define O_TRUNC 0x400
#define SCRATCH_SIZE 64 // holds a struct stat
#define ST_SIZE_END 36  // the offset after st_size
#define TV_SEC_END 4

#define MAX_COMMAND_LENGTH 4096
#define MAX_ATOMIC_OUTPUT_SIZE 4096 // Ctrl-C may cut a longer write short

#define STDOUT_HANDLE 1
#define STDERR_HANDLE 2
#define LAST_CONSOLE_HANDLE STDERR_HANDLE
#define FIRST_APPEND_MODE 8 // opens ":tt" as standard error
// A host file's handle is GDB's descriptor plus handle_base. So a handle from an
// earlier GDB is rejected, and never refers to a file that was opened later.
#define HANDLE_BASE_STEP 0x10000U
#define HANDLE_BASE_LIMIT 0x40000000U
static word_t handle_base = HANDLE_BASE_STEP;

void revoke_host_handles(void)
{
    handle_base = handle_base % HANDLE_BASE_LIMIT + HANDLE_BASE_STEP;
}

// Returns the number of bytes printed.
static size_t print_memory(word_t handle, word_t address, size_t size, bool is_string)
{
    size_t count = 0;
    uint32_t byte;

    console_select_stream(handle == STDERR_HANDLE ? CONSOLE_STDERR : CONSOLE_STDOUT);
    for (; count < size && memory_peek(address + count, 1, &byte); count++) {
        if (is_string
                ? !byte
                : count >= MAX_ATOMIC_OUTPUT_SIZE && connection_has_pending_input())
            break;
        console_put_char(byte);
    }
    console_select_stream(CONSOLE_NOTICE);
    return count;
}

// For a call whose output GDB writes to memory. The bytes are restored afterwards.
static word_t get_scratch_address(void)
{
    return cpu->r[cpu_info.sp] - SCRATCH_SIZE;
}

// Returns the big-endian number that ends at `end_offset` in the scratch memory.
static intptr_t call_with_scratch(const char *format, word_t first, word_t second,
                                  size_t end_offset)
{
    uint8_t saved[SCRATCH_SIZE], output[SCRATCH_SIZE];
    word_t number = 0;

    if (memory_read_ram(get_scratch_address(), saved, sizeof saved) != sizeof saved)
        return file_io_fail(FILE_IO_EFAULT);
    intptr_t result = file_io_call(format, first, second, 0, 0);
    memory_read_ram(get_scratch_address(), output, sizeof output);
    memory_write(get_scratch_address(), saved, sizeof saved);
    for (size_t i = end_offset - MIN(end_offset, sizeof number); i < end_offset; i++)
        number = number << 8 | output[i];
    return result < 0 ? result : (intptr_t)number;
}

// `block` holds addresses and lengths. GDB's lengths include the final zero.
static intptr_t call_with_strings(const char *format, const word_t *block)
{
    return file_io_call(format, block[0], block[1] + 1, block[2], block[3] + 1);
}

// `mode` is an index into fopen's r, rb, r+, r+b, w, wb, w+, w+b, a, ab, a+, a+b.
static intptr_t open_file(word_t name_address, word_t mode, word_t length)
{
    static const uint16_t flags[] = {
        O_RDONLY,
        O_RDWR,
        O_WRONLY | O_CREAT | O_TRUNC,
        O_RDWR | O_CREAT | O_TRUNC,
        O_WRONLY | O_CREAT | O_APPEND,
        O_RDWR | O_CREAT | O_APPEND,
    };
    char name[sizeof EXTENSIONS_FILE_NAME] = "";

    memory_read_ram(name_address, name, sizeof name);
    if (memcmp(name, ":tt", sizeof ":tt") == 0)
        return mode >= FIRST_APPEND_MODE ? STDERR_HANDLE : STDOUT_HANDLE;
    if (memcmp(name, EXTENSIONS_FILE_NAME, sizeof name) == 0)
        return extensions_file_open(mode);
    if (mode / 2 >= ARRAY_SIZE(flags))
        return file_io_fail(FILE_IO_EINVAL);
    if (!validate_path(name_address, length))
        return -1;
    intptr_t descriptor = file_io_call("Fopen,%w/%w,%w,1b6", name_address, length + 1,
                                       flags[mode / 2], 0);
    return descriptor < 0 ? descriptor : descriptor + (intptr_t)handle_base;
}

// Returns how many of the `size` bytes were not transferred.
static word_t transfer_bytes(bool is_read, word_t handle, word_t address, word_t size)
{
    bool is_console = handle <= LAST_CONSOLE_HANDLE;

    if (is_console && !is_read)
        return size - print_memory(handle, address, size, false);
    if (is_read)
        hooks_before_write(address, size);
    intptr_t count =
        file_io_call(is_read ? "Fread,%w,%w,%w" : "Fwrite,%w,%w,%w",
                     is_console ? 0 : handle - handle_base, address, size, 0);
    return size - MAX(count, 0);
}

intptr_t handle_host_call(uint32_t operation, word_t argument, const word_t *block)
{
    bool is_console = block[0] <= LAST_CONSOLE_HANDLE;
    word_t descriptor = block[0] - handle_base;

    switch (operation) {
    case SYS_OPEN:
        return open_file(block[0], block[1], block[2]);
    case SYS_CLOSE:
        return is_console ? 0 : file_io_call("Fclose,%w", descriptor, 0, 0, 0);
    case SYS_WRITEC:
    case SYS_WRITE0:
        print_memory(STDOUT_HANDLE, argument, operation == SYS_WRITEC ? 1 : SIZE_MAX,
                     operation == SYS_WRITE0);
        return operation;
    case SYS_WRITE:
    case SYS_READ:
        return transfer_bytes(operation == SYS_READ, block[0], block[1], block[2]);
    case SYS_READC:
        return call_with_scratch("Fread,0,%w,1", get_scratch_address(), 0, 1);
    case SYS_ISTTY:
        return is_console;
    case SYS_SEEK:
        if (is_console)
            return file_io_fail(FILE_IO_ESPIPE);
        return file_io_call("Flseek,%w,%w,0", descriptor, block[1], 0, 0) < 0 ? -1 : 0;
    case SYS_FLEN:
        return is_console ? 0
                          : call_with_scratch("Ffstat,%w,%w", descriptor,
                                              get_scratch_address(), ST_SIZE_END);
    case SYS_REMOVE:
        return validate_path(block[0], block[1])
                   ? call_with_strings("Funlink,%w/%w", block)
                   : -1;
    case SYS_RENAME:
        if (!validate_path(block[0], block[1]) || !validate_path(block[2], block[3]))
            return -1;
        return call_with_strings("Frename,%w/%w,%w/%w", block);
    case SYS_SYSTEM: // GDB rejects it, unless `set remote system-call-allowed 1`
        if (block[1] >= MAX_COMMAND_LENGTH)
            return file_io_fail(FILE_IO_ENAMETOOLONG);
        return call_with_strings("Fsystem,%w/%w", block);
    case SYS_TIME:
        return call_with_scratch("Fgettimeofday,%w,0", get_scratch_address(), 0,
                                 TV_SEC_END);
    default:
        return file_io_fail(FILE_IO_ENOSYS);
    }
}
