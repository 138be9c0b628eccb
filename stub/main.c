// The stub's table of contents. start/ has copied the stub to its own memory, and calls
// stub_main on the stub's own stack.

#include "control/program.h"
#include "port/boot.h"
#include "port/callbacks.h"
#include "port/cpu.h"
#include "server/dispatch.h"
#include "server/server.h"
#include "target/memory.h"
#include "transport/connection.h"
#include "transport/console.h"

extern const struct feature query_feature, target_xml_feature, threads_feature,
    process_feature, monitor_feature, registers_feature, memory_feature,
    breakpoints_feature, resume_feature;
extern const struct feature search_feature, proxy_packets_feature, record_feature,
    conditions_feature, irq_starvation_feature, range_step_feature, watchpoints_feature,
    shared_uart_feature, trap_emulate_feature, abi_check_feature, exit_traps_feature,
    semihosting_feature, physical_memory_feature, pass_faults_feature, trace_feature,
    profile_feature, sample_feature, device_views_feature;

// features.mk defines WITH_name as 1 for each name in FEATURES, and otherwise as 0.
#define OPTIONAL(name) (WITH_##name ? &name##_feature : NULL)

// Run hooks are called in this order, and after_step in reverse.
static const struct feature *const feature_list[] = {
    // The core, in server/.
    &query_feature,       // qSupported
    &target_xml_feature,  // the register names
    &threads_feature,     // one thread for each core
    &process_feature,     // attach, run, detach, kill
    &monitor_feature,     // `monitor`
    &registers_feature,   // g G p P
    &memory_feature,      // m M x X
    &breakpoints_feature, // Z0 Z1
    &resume_feature,      // continue and step
    // One directory each, in features/.
    OPTIONAL(search),          // `find` and `compare-sections`
    OPTIONAL(proxy_packets),   // for the helper
    OPTIONAL(physical_memory), // the MMU views' packets
    OPTIONAL(device_views),    // `rpi gpio`, `rpi irq` and `rpi periph`
    OPTIONAL(record),         // first: it logs the state before another hook changes it
    OPTIONAL(conditions),     // decides whether to stop before the others plan a run
    OPTIONAL(pass_faults),    // faults that the program handles itself
    OPTIONAL(profile),        // `rpi profile`
    OPTIONAL(sample),         // `rpi sample`
    OPTIONAL(irq_starvation), // Pi 1
    OPTIONAL(range_step),     // `next` and `step`
    OPTIONAL(watchpoints),    // Z2 Z3 Z4
    OPTIONAL(trace),          // `rpi trace`
    OPTIONAL(shared_uart),    // Pi 1
    OPTIONAL(trap_emulate),   // sensitive instructions
    OPTIONAL(abi_check),      // undoes a bad return before the hooks above see it
    OPTIONAL(exit_traps),     // covers what the hooks above have asked to observe
    OPTIONAL(semihosting),    // last: emulating a call ends the before_step hooks
};
_Static_assert(ARRAY_SIZE(feature_list) <= MAX_FEATURES, "MAX_FEATURES is too small");

void stub_main(void)
{
    callbacks = (struct callbacks){memory_read,    console_put_program_char,
                                   console_flush,  console_poll,
                                   console_printf, connection_has_pending_input};
    cpu_machine.read = memory_peek;
    backend_init();
    dispatch_init(feature_list, ARRAY_SIZE(feature_list));
    program_init(boot_args.end, boot_args.entry);
    server_run(boot_args.waits_for_gdb);
}
