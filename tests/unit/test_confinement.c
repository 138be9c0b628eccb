// Semihosting reaches only files in GDB's working directory, unless the user allows
// more.
#include "support/semihosting.h"

#define OTHER_PATH (DATA + 0x100)

// Returns the length.
static word_t write_path(uint32_t address, const char *path)
{
    write_memory(address, path, strlen(path) + 1);
    return strlen(path);
}

static void assert_denied(uint32_t result, const char *path)
{
    assert_int_equal(result, FAILURE);
    assert_contains(take_console_text(), path);
    assert_errno(13); // EACCES
}

static void assert_opened(const char *path)
{
    PREPARE_CALL(SYS_OPEN, DATA, 4, write_path(DATA, path));
    assert_starts_with(send_request("s"), "Fopen,12000/");
    finish_call("F5");
}

TEST(a_path_that_may_leave_the_directory_is_denied_in_every_call)
{
    static const char *const paths[] = {"/etc/x", "..",     "../x",   "a/../../x",
                                        "a/..",   "./../x", "a/../x", "\\x",
                                        "..\\x",  "C:x",    "c:\\x"};

    boot_caller();
    word_t other_length = write_path(OTHER_PATH, "inside");
    for (size_t i = 0; i < ARRAY_SIZE(paths); i++) {
        word_t length = write_path(DATA, paths[i]);
        assert_denied(CALL(SYS_OPEN, DATA, 0, length), paths[i]);
        assert_denied(CALL(SYS_OPEN, DATA, 4, length), paths[i]);
        assert_denied(CALL(SYS_REMOVE, DATA, length), paths[i]);
        assert_denied(CALL(SYS_RENAME, DATA, length, OTHER_PATH, other_length),
                      paths[i]);
        assert_denied(CALL(SYS_RENAME, OTHER_PATH, other_length, DATA, length),
                      paths[i]);
    }
}

TEST(a_path_inside_the_directory_is_allowed)
{
    static const char *const paths[] = {"x",   "./x",     "a b/c", "..x",
                                        "x..", "a/..b/c", ".x"};

    boot_caller();
    for (size_t i = 0; i < ARRAY_SIZE(paths); i++)
        assert_opened(paths[i]);
}

TEST(a_path_must_be_readable_and_end_within_its_length)
{
    boot_caller();
    write_path(DATA, "a/../../x");
    assert_int_equal(CALL(SYS_REMOVE, DATA, 1), FAILURE);
    assert_errno(22); // EINVAL
    assert_int_equal(CALL(SYS_REMOVE, FAKE_DEVICES, 3), FAILURE);
    assert_errno(14); // EFAULT
}

TEST(any_path_lasts_through_a_restart_and_ends_with_the_connection)
{
    boot_caller();
    assert_monitor_ok("semihosting any-path on");
    assert_ok("vKill;1");
    assert_trap("vRun;", CALL_ADDRESS);
    assert_opened("/etc/x");
    send_request("qSupported");
    assert_denied(CALL(SYS_REMOVE, DATA, write_path(DATA, "/etc/x")), "/etc/x");
}
