// The file `violations`: a line for each, as PARTY RULE CORE PC MESSAGE.
#include <inttypes.h>
#include <stdio.h>

#include "model.h"

// One missing invalidation makes every later fetch a violation.
#define MAX_LINES_PER_RULE 16

static FILE *output;
static GHashTable *reported;
static GHashTable *line_counts[2]; // by rule, for the program and for the stub

void report_open(void)
{
    output = fopen("violations", "we");
    if (!output)
        g_error("cannot create the file 'violations': %s", g_strerror(errno));
    reported = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(line_counts); i++)
        line_counts[i] = g_hash_table_new(g_str_hash, g_str_equal);
}

void report_violation(const struct core *core, bool involves_stub, const char *rule,
                      const char *format, ...)
{
    if (core->party == PARTY_FIRMWARE && !involves_stub)
        return;
    bool is_stub = involves_stub || core->party == PARTY_STUB;
    const char *party = is_stub ? "stub" : "program";
    size_t line_count =
        GPOINTER_TO_SIZE(g_hash_table_lookup(line_counts[is_stub], rule));
    if (line_count == MAX_LINES_PER_RULE)
        return;

    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    char *line = g_strdup_printf("%s %s %u %#" PRIx64 " %s\n", party, rule, core->index,
                                 core->pc, message);
    if (!g_hash_table_add(reported, line))
        return;
    g_hash_table_insert(line_counts[is_stub], (char *)rule,
                        GSIZE_TO_POINTER(line_count + 1));
    if (fputs(line, output) < 0 || fflush(output) != 0)
        g_error("cannot write the file 'violations': %s", g_strerror(errno));
}
