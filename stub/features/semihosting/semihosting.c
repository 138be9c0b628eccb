// Arm's "Semihosting for AArch32 and AArch64", version 2 (docs/semihosting.md). This
// file emulates the call instruction, and the operations that need no host.

#include "features/semihosting/confinement.h"
#include "features/semihosting/extensions_file.h"
#include "features/semihosting/file_io.h"
#include "features/semihosting/host_calls.h"
#include "features/semihosting/operations.h"
#include "port/board.h"
#include "port/cpu.h"
#include "server/feature.h"
#include "server/monitor.h"
#include "server/process.h"
#include "target/memory.h"
#include "target/stop.h"

#define APPLICATION_EXIT 0x20026 // the only exit reason that is not a failure
#define STACK_SIZE 0x100000
#define CLOCK_TICK_US 10000
#define ELAPSED_TICKS_PER_SECOND 1000000

static char command_line[255]; // the size of newlib's buffer
static uint64_t start_time_us;

static intptr_t store_command_line(word_t block_address, word_t buffer, word_t capacity)
{
    word_t length = strlen(command_line);

    if (length >= capacity)
        return file_io_fail(FILE_IO_ENOSPC);
    return file_io_store(buffer, command_line, length + 1)
               ?: file_io_store(block_address + sizeof length, &length, sizeof length);
}

// The program's linker script sets the heap's start. The stack ends with the RAM.
static intptr_t store_heap_info(word_t address)
{
    word_t top = memory_map.arm_ram_end;
    const word_t info[] = {0, top - STACK_SIZE, top, top - STACK_SIZE};

    return file_io_store(address, info, sizeof info);
}

static uint64_t get_elapsed_us(void)
{
    return board_get_uptime_us() - start_time_us;
}

// One 64-bit field, or two of 32 bits with the low one first: the same bytes.
static intptr_t store_elapsed_ticks(word_t address)
{
    uint64_t ticks = get_elapsed_us();

    if (file_io_store(address, &ticks, sizeof ticks) == 0)
        return 0;
    cpu->r[1] = -1; // as the specification requires
    return -1;
}

// A failure, such as abort(), first stops where it can be inspected.
static enum step_result exit_program(word_t reason, word_t status)
{
    if (reason == APPLICATION_EXIT)
        stop_with(STOP_EXIT, status);
    else if (last_stop.code == SIGNAL_ABRT && last_stop.pc == cpu->pc)
        stop_with(STOP_EXIT, 1);
    else
        stop_with(STOP_SIGNAL, SIGNAL_ABRT);
    return STEP_STOPPED_BEFORE;
}

static intptr_t handle_call(uint32_t operation, word_t argument, const word_t *block)
{
    if (extensions_file_owns_call(operation, block[0]))
        return extensions_file_handle_call(operation, block);
    switch (operation) {
    case SYS_ISERROR:
        return (intptr_t)block[0] < 0;
    case SYS_CLOCK:
        return get_elapsed_us() / CLOCK_TICK_US;
    case SYS_ELAPSED:
        return store_elapsed_ticks(argument);
    case SYS_TICKFREQ:
        return ELAPSED_TICKS_PER_SECOND;
    case SYS_ERRNO:
        return file_io_errno;
    case SYS_GET_CMDLINE:
        return store_command_line(argument, block[0], block[1]);
    case SYS_HEAPINFO:
        return store_heap_info(block[0]);
    default:
        return handle_host_call(operation, argument, block);
    }
}

// r0 is the operation. For most operations, r1 points to a block of parameters.
static __attribute__((noinline)) enum step_result emulate_call(const struct insn *insn)
{
    uint32_t operation = cpu->r[0];
    word_t argument = cpu->r[1];
    word_t block[4];

    memset(block, 0xFF, sizeof block); // an invalid handle, address and length
    memory_read_ram(argument, block, sizeof block);
    if (operation == SYS_EXIT && sizeof argument == 4)
        return exit_program(argument, 0);
    if (operation == SYS_EXIT || operation == SYS_EXIT_EXTENDED)
        return exit_program(block[0], block[1]);

    file_io_result = STEP_DONE;
    intptr_t result = handle_call(operation, argument, block);
    if (file_io_result != STEP_STOPPED_BEFORE) {
        cpu->r[0] = result;
        cpu_skip(insn);
    }
    return file_io_result;
}

static enum step_result before_step(const struct step *step)
{
    if ((step->insn.flags & (INSN_SEMIHOST | INSN_SKIPPED)) != INSN_SEMIHOST)
        return STEP_PROCEED;
    return emulate_call(&step->insn);
}

static void on_change(enum change change)
{
    if (change != CHANGE_RESET)
        return;
    file_io_errno = 0;
    start_time_us = board_get_uptime_us();
    extensions_file_close_all();
}

// Each word is quoted, since newlib splits the line at spaces outside quotes.
static bool read_command_line(struct request *request)
{
    size_t length = 0;

    do {
        size_t start = length++;
        char quote = '"';
        while (length < sizeof command_line - 2 && request_get_remaining(request) &&
               *request->next != ';' && !request->is_malformed) {
            request_read_hex(request, &command_line[length], 1);
            if (command_line[length++] == '"')
                quote = '\'';
        }
        command_line[start] = command_line[length++] = quote;
        command_line[length++] = ' ';
    } while (length < sizeof command_line - 3 && request_accept(request, ";"));
    command_line[request_is_complete(request) ? length - 1 : 0] = '\0';
    return request_is_complete(request);
}

// vRun;FILE;ARGUMENT...    Each is in hex.
static void handle_run_with_arguments(struct request *request)
{
    if (read_command_line(request))
        handle_run(request);
    else
        reply_set_status(request->is_malformed ? ERROR_MALFORMED : ERROR_NO_SPACE);
}

static bool run_semihosting_command(struct request *arguments)
{
    return request_accept(arguments, "any-path ") &&
           monitor_read_switch(arguments, &allows_any_path);
}

// For OpenOCD's scripts.
static bool run_arm_command(struct request *arguments)
{
    return (request_accept(arguments, "semihosting enable") ||
            request_accept(arguments, "semihosting_fileio enable")) &&
           request_is_complete(arguments);
}

static void on_detach(void)
{
    allows_any_path = false;
}

static void on_disconnect(void)
{
    revoke_host_handles();
    command_line[0] = '\0';
}

const struct feature semihosting_feature = {
    .packets = (const struct packet[]){{"vRun", handle_run_with_arguments}, {0}},
    .monitor_commands =
        (const struct monitor_command[]){
            {"semihosting", "any-path on|off",
             "Let the program use files outside GDB's working directory",
             run_semihosting_command},
            {"arm", "semihosting|semihosting_fileio enable",
             "Do nothing, since both are always enabled", run_arm_command},
            {0}},
    .run_hooks =
        &(const struct run_hooks){.on_change = on_change, .before_step = before_step},
    .on_detach = on_detach,
    .on_disconnect = on_disconnect,
};
