#include "target/stop.h"

#include "port/cpu.h"
#include "transport/connection.h"
#include "transport/console.h"

struct stop last_stop;

bool stop_with(enum stop_kind kind, unsigned code)
{
    last_stop.kind = kind;
    last_stop.code = code;
    last_stop.fault.reason = FAULT_NONE;
    last_stop.has_no_handler = false;
    last_stop.pc = cpu->pc;
    return true;
}

bool stop_with_trap(void)
{
    return stop_with(STOP_SIGNAL, SIGNAL_TRAP);
}

bool stop_with_fault(const struct event *fault)
{
    stop_with(STOP_SIGNAL, fault_get_signal(fault->reason));
    last_stop.fault = *fault;
    last_stop.cause = fault_cause_find(fault);
    stop_print_fault();
    return true;
}

bool stop_without_handler(const struct event *fault, bool with_signal)
{
    console_printf("The program has no handler for this.\n");
    stop_with_fault(fault);
    last_stop.has_no_handler = true;
    if (!with_signal)
        last_stop.code = 0; // GDB says "Program stopped"
    return true;
}

void stop_print_fault(void)
{
    fault_print(&last_stop.fault, last_stop.pc);
    fault_cause_print(&last_stop.cause);
}

bool stop_if_requested(void)
{
    enum poll_result result = connection_poll();

    return result != POLL_IDLE &&
           stop_with(result == POLL_PACKET ? STOP_NEW_CLIENT : STOP_SIGNAL, SIGNAL_INT);
}
