#include "server/stop_reply.h"

#include "port/cpu.h"
#include "rsp/reply.h"
#include "server/registers.h"
#include "server/threads.h"
#include "target/stop.h"

bool (*stop_reply_state_writer)(void);

void stop_reply_put_thread(void)
{
    reply_printf("thread:%x;", get_thread_id(cpu_get_selected_core()));
}

// T05b:e07f0000;d:d87f0000;...;thread:1;
// With these registers and the thread in the reply, GDB need not ask for the rest.
void stop_reply_write(void)
{
    static const char *const watch_names[] = {"watch", "rwatch", "awatch"};
    bool has_signal =
        last_stop.kind == STOP_SIGNAL || last_stop.kind == STOP_NEW_CLIENT;

    reply_begin();
    if (last_stop.kind == STOP_EXIT) {
        reply_printf("W%b", last_stop.code & 0xFF);
        return;
    }
    reply_printf("T%b", has_signal ? last_stop.code : SIGNAL_TRAP);
    if (last_stop.kind == STOP_WATCHPOINT)
        reply_printf("%s:%w;", watch_names[last_stop.code - HW_WATCH_WRITE],
                     last_stop.address);
    if (last_stop.kind == STOP_LOG_START)
        reply_printf("replaylog:begin;");
    if (stop_reply_state_writer && stop_reply_state_writer())
        return;
    for (size_t i = 0; i < ARRAY_SIZE(cpu_info.expedited); i++) {
        reply_printf("%x:", cpu_info.expedited[i]);
        reply_put_register(cpu_info.expedited[i]);
        reply_put_byte(';');
    }
    stop_reply_put_thread();
}
