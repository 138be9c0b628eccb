#include "server/monitor.h"

#include "control/program.h"
#include "server/dispatch.h"
#include "target/stop.h"
#include "transport/console.h"

static bool has_command_failed; // although its arguments were valid

bool monitor_read_switch(struct request *arguments, bool *setting)
{
    bool is_on = request_accept(arguments, "on");

    if ((!is_on && !request_accept(arguments, "off")) ||
        !request_is_complete(arguments))
        return false;
    *setting = is_on;
    return true;
}

bool monitor_fail_command(void)
{
    return has_command_failed = true;
}

static bool run_help(struct request *arguments)
{
    (void)arguments;
    for (const struct feature **feature = features; *feature; feature++)
        for (const struct monitor_command *command = (*feature)->monitor_commands;
             command && command->name; command++)
            console_printf("monitor %s %s\n    %s\n", command->name, command->usage,
                           command->help);
    return true;
}

static bool run_why(struct request *arguments)
{
    (void)arguments;
    if (last_stop.fault.reason)
        stop_print_fault();
    else
        console_printf("The program did not stop on a fault.\n");
    return true;
}

// For OpenOCD's scripts. The program is halted whenever a command runs.
static bool run_halt(struct request *arguments)
{
    return request_is_complete(arguments);
}

// The modes are OpenOCD's. Even `run` leaves the program halted, as GDB assumes it is.
static bool run_reset(struct request *arguments)
{
    const char *error = program_get_restart_error();
    bool is_run_mode = request_accept(arguments, "run");
    bool is_halt_mode = !is_run_mode && request_accept_any(arguments, "halt init");

    if (!request_is_complete(arguments))
        return false;
    if (error)
        console_printf("%s\n", error);
    // A script resets before its `load`, which is the remedy for `error`.
    if (error && !is_halt_mode)
        return monitor_fail_command();
    program_restart();
    if (is_run_mode)
        console_printf("The program starts at `continue`, `detach` or `quit`.\n");
    return true;
}

// Converts `text` to lower case, with one space between words and none at the ends.
static struct request normalize_text(uint8_t *text, size_t length)
{
    uint8_t *end = text;

    for (size_t i = 0; i < length; i++) {
        if (text[i] > ' ')
            *end++ = text[i] >= 'A' && text[i] <= 'Z' ? text[i] - 'A' + 'a' : text[i];
        else if (end > text && end[-1] != ' ')
            *end++ = ' ';
    }
    return (struct request){text, end - (end > text && end[-1] == ' '), false};
}

// Returns false if the command has failed, or `line` names none.
static bool run_command_line(struct request line)
{
    if (!request_get_remaining(&line))
        return run_help(&line);
    for (const struct feature **feature = features; *feature; feature++)
        for (const struct monitor_command *command = (*feature)->monitor_commands;
             command && command->name; command++) {
            struct request arguments = line;
            if (!request_accept(&arguments, command->name) ||
                (request_get_remaining(&arguments) && !request_accept(&arguments, " ")))
                continue;
            if (command->run(&arguments))
                return !has_command_failed;
            console_printf("Usage: monitor %s %s\n", command->name, command->usage);
            return false;
        }
    *line.end = '\0'; // the hex that it was decoded from is longer
    console_printf("No such monitor command: `%s`. `monitor help` lists them.\n",
                   line.next);
    return false;
}

// qRcmd,HEX    The reply is console text, then OK. After a failure it is empty: that
// ends a script too, and GDB would report an error reply as a protocol error.
static void handle_monitor(struct request *request)
{
    uint8_t *text = request->next;
    size_t length = request_get_remaining(request) / 2;

    request_read_hex(request, text, length);
    if (!validate_request(request))
        return;
    has_command_failed = false;
    bool has_succeeded = run_command_line(normalize_text(text, length));
    console_flush();
    if (has_succeeded)
        reply_set_status(ERROR_NONE);
}

const struct feature monitor_feature = {
    .packets = (const struct packet[]){{"qRcmd", handle_monitor}, {0}},
    .monitor_commands =
        (const struct monitor_command[]){
            {"help", "", "List these commands", run_help},
            {"why", "", "Say again which fault stopped the program", run_why},
            {"halt", "", "Do nothing, since the program is halted", run_halt},
            {"reset", "[halt|init|run]",
             "Go back to the program's start; `maint flush reg` tells GDB", run_reset},
            {0}},
};
