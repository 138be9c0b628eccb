// The target description, and reading a document in chunks.
#include "support/client.h"

#define READ_DESCRIPTION "qXfer:features:read:target.xml:"
#define READ_THREADS "qXfer:threads:read::" // <threads><thread id='1'/></threads>

static const char *read_description(void)
{
    BOOT(SPIN);
    return send_request(READ_DESCRIPTION "0,fff");
}

TEST(the_description_names_the_architecture_and_no_operating_system)
{
    assert_starts_with(read_description(),
                       "l<?xml version='1.0'?><target><architecture>arm</architecture>"
                       "<osabi>none</osabi><feature name='org.gnu.gdb.arm.core'>"
                       "<reg name='r0' bitsize='32'/><reg name='r1' bitsize='32'/>");
}

TEST(numbered_and_listed_names_are_expanded)
{
    assert_contains(read_description(),
                    "<reg name='r12' bitsize='32'/><reg name='sp' bitsize='32'/>"
                    "<reg name='lr' bitsize='32'/>");
}

TEST(a_call_from_gdb_does_not_save_banked_or_system_registers)
{
    assert_contains(read_description(),
                    "<reg name='lr_svc' bitsize='32' group='banked' save-restore='no'/>"
                    "<reg name='midr' bitsize='32' group='system' save-restore='no'/>");
}

TEST(a_feature_defines_its_types_before_its_registers)
{
    assert_contains(
        read_description(),
        "</feature><feature name='org.gnu.gdb.arm.vfp'>"
        "<vector id='v' type='uint8' count='8'/>"
        "<reg name='d0' bitsize='64' type='ieee_double'/></feature></target>");
}

TEST(a_chunk_before_the_end_starts_with_m)
{
    BOOT(SPIN);
    assert_reply(READ_THREADS "1,7", "mthreads");
    assert_reply(READ_THREADS "19,9", "m</threads");
}

TEST(the_last_chunk_starts_with_l)
{
    BOOT(SPIN);
    assert_each_reply("l</threads>", READ_THREADS "19,a", READ_THREADS "19,b",
                      READ_THREADS "19,ffffffffffffffff");
}

TEST(an_offset_at_or_after_the_end_gives_no_data)
{
    BOOT(SPIN);
    assert_each_reply("l", READ_THREADS "23,10", READ_THREADS "ffffffffffffffff,10");
}

TEST(malformed_qxfer_requests_are_rejected)
{
    BOOT(SPIN);
    assert_each_reply(MALFORMED, "qXfer:features:read",
                      "qXfer:features:read:other.xml:0,1", READ_DESCRIPTION,
                      READ_DESCRIPTION "0", READ_DESCRIPTION "0,1,");
}
