#include "tests/unit/support/runner.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/base.h"

#define TIMEOUT_SECONDS 20

static struct test {
    const char *name;
    void (*body)(void);
} tests[128];
static size_t test_count;

// The stub has no heap, and the search for leaks takes longer than a test.
const char *__asan_default_options(void)
{
    return "detect_leaks=0";
}

void register_test(const char *name, void (*body)(void))
{
    assert(test_count < ARRAY_SIZE(tests));
    tests[test_count++] = (struct test){name, body};
}

static void call_body(void **state)
{
    ((const struct test *)*state)->body();
}

static bool run_in_new_process(struct test *test)
{
    const struct CMUnitTest group[] = {{test->name, call_body, NULL, NULL, test}};
    int status = -1;

    if (fork() == 0) {
        alarm(TIMEOUT_SECONDS);
        exit(cmocka_run_group_tests(group, NULL, NULL));
    }
    wait(&status);
    printf("%s %s\n", status ? "FAILED" : "PASSED", test->name); // even after a crash
    return status == 0;
}

static bool is_selected(const struct test *test, char **names)
{
    for (char **name = names; *name; name++)
        if (strcmp(*name, test->name) == 0)
            return true;
    return !*names;
}

int main(int argc, char **argv)
{
    size_t run_count = 0, passed_count = 0;

    (void)argc;
    setvbuf(stdout, NULL, _IOLBF, 0);
    for (struct test *test = tests; test < tests + test_count; test++) {
        if (is_selected(test, argv + 1)) {
            run_count++;
            passed_count += run_in_new_process(test);
        }
    }
    return run_count && passed_count == run_count ? EXIT_SUCCESS : EXIT_FAILURE;
}
