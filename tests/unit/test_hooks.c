// The order of run hooks, and the effect of their results. Two features, A and B,
// append each call to a trace.
// Features: none
#include "support/client.h"

#include "control/hooks.h"

static char trace[1024];

static struct probe {
    bool is_inactive;
    enum step_result before_result, after_result; // the first is returned only once
} probe_a = {.after_result = STEP_DONE}, probe_b = {.after_result = STEP_DONE};

static void trace_call(const char *name)
{
    size_t length = strlen(trace);

    assert_true(length + strlen(name) < sizeof trace);
    memcpy(trace + length, name, strlen(name) + 1);
}

static enum step_result take_before_result(struct probe *probe)
{
    enum step_result result = probe->before_result;

    probe->before_result = STEP_PROCEED;
    return result;
}

#define DEFINE_HOOKS(name, probe)                                  \
    static bool resume_##name(struct resume *resume)               \
    {                                                              \
        (void)resume, trace_call("resume" #name " ");              \
        return !(probe).is_inactive;                               \
    }                                                              \
    static enum step_result before_##name(const struct step *step) \
    {                                                              \
        (void)step, trace_call("before" #name " ");                \
        return take_before_result(&(probe));                       \
    }                                                              \
    static enum step_result after_##name(const struct step *step)  \
    {                                                              \
        (void)step, trace_call("after" #name " ");                 \
        return (probe).after_result;                               \
    }                                                              \
    static void stop_##name(void)                                  \
    {                                                              \
        trace_call("stop" #name " ");                              \
    }
DEFINE_HOOKS(A, probe_a)
DEFINE_HOOKS(B, probe_b)

static void trace_change(enum change change)
{
    trace_call(change == CHANGE_RESET ? "reset " : "write ");
}

static void trace_cancel(bool has_faulted)
{
    trace_call(has_faulted ? "fault " : "cancel ");
}

static void trace_before_exception(const struct event *event)
{
    trace_call(event->kind == EVENT_INTERRUPT ? "interrupt " : "exception ");
}

static void trace_after_exception(void)
{
    trace_call("entered ");
}

static void register_hooks(void)
{
    static const struct run_hooks hooks_a = {.on_resume = resume_A,
                                             .before_step = before_A,
                                             .after_step = after_A,
                                             .on_stop = stop_A,
                                             .on_change = trace_change,
                                             .on_cancel = trace_cancel,
                                             .before_exception = trace_before_exception,
                                             .after_exception = trace_after_exception};
    static const struct run_hooks hooks_b = {.on_resume = resume_B,
                                             .before_step = before_B,
                                             .after_step = after_B,
                                             .on_stop = stop_B};

    hooks_register(&hooks_a);
    hooks_register(&hooks_b);
}

// Checks the calls between those of on_resume and those of on_stop.
#define assert_calls(expected) \
    assert_string_equal(trace, "resumeA resumeB " expected " stopA stopB ")

TEST(hooks_run_in_order_and_after_step_in_reverse)
{
    BOOT(NOP, SPIN);
    register_hooks();
    assert_trap("s", 0x11004);
    assert_calls("beforeA beforeB afterB afterA");
}

TEST(an_inactive_feature_gets_no_further_call)
{
    BOOT(NOP, SPIN);
    register_hooks();
    probe_a.is_inactive = true;
    assert_trap("s", 0x11004);
    assert_string_equal(trace, "resumeA resumeB beforeB afterB stopB ");
}

TEST(a_retry_cancels_the_step_and_begins_it_again)
{
    BOOT(NOP, SPIN);
    register_hooks();
    probe_a.before_result = STEP_RETRY;
    assert_trap("s", 0x11004);
    assert_calls("beforeA cancel beforeA beforeB afterB afterA");
}

TEST(an_emulated_instruction_is_not_executed)
{
    BOOT(NOP, SPIN);
    register_hooks();
    probe_a.before_result = STEP_DONE;
    assert_trap("s", 0x11000);
    assert_calls("beforeA afterB afterA");
}

TEST(an_undone_step_is_hidden_from_earlier_features)
{
    BOOT(NOP, SPIN);
    register_hooks();
    probe_b.after_result = STEP_STOPPED_BEFORE;
    send_request("s");
    assert_calls("beforeA beforeB afterB cancel");
}

TEST(a_stop_after_a_step_is_seen_by_every_feature)
{
    BOOT(NOP, SPIN);
    register_hooks();
    probe_b.after_result = STEP_STOPPED_AFTER;
    send_request("s");
    assert_calls("beforeA beforeB afterB afterA");
}

TEST(a_fault_replaces_after_step)
{
    BOOT(UDF);
    register_hooks();
    assert_stop("s", "T04", 0x11000);
    assert_calls("beforeA beforeB fault");
}

TEST(hooks_surround_the_entry_to_a_handler)
{
    BOOT(SPIN, SPIN);
    register_hooks();
    fake_cpu.handler_address = 0x11004;
    fake_cpu.pending_interrupt_count = 1;
    assert_ok("Z0,11004,4");
    assert_trap("c", 0x11004);
    assert_calls("interrupt entered");
}

TEST(an_exception_without_a_handler_is_cancelled)
{
    BOOT(UDF);
    assert_stop("c", "T04", 0x11000);
    register_hooks();
    assert_stop("C04", "T04", 0x11000);
    assert_calls("exception cancel");
}

TEST(every_write_by_the_client_is_a_change)
{
    BOOT(SPIN);
    register_hooks();
    assert_each_reply("OK", "M12000,1:00", "X12000,1:a", "P0=01000000");
    assert_string_equal(trace, "write write write ");
}

TEST(a_restart_is_a_change)
{
    BOOT(SPIN);
    register_hooks();
    assert_trap("vRun;", 0x11000);
    assert_starts_with(trace, "reset ");
}
