// An ordinary C program, for --specs=rdimon.specs. argv[1] says what it does.
#include <assert.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

int _system(const char *command);
int _rename(const char *from, const char *to);

static int add(void)
{
    int a, b;

    printf("two numbers?\n");
    if (scanf("%d %d", &a, &b) != 2)
        return 1;
    fprintf(stderr, "sum $%d#\n", a + b);
    return a + b;
}

// Appends the file's bytes from the tenth on to a copy of it.
static int copy_file(const char *name, const char *copy, const char *renamed)
{
    static char bytes[20000];
    FILE *in = fopen(name, "rb"), *out = fopen(copy, "wb");

    fseek(in, 0, SEEK_END);
    printf("size %ld, tty %d %d\n", ftell(in), isatty(1), isatty(fileno(in)));
    rewind(in);
    fwrite(bytes, 1, fread(bytes, 1, sizeof bytes, in), out);
    fclose(out);
    out = fopen(copy, "ab");
    fseek(in, 10, SEEK_SET);
    fwrite(bytes, 1, fread(bytes, 1, sizeof bytes, in), out);
    if (fclose(in) || fclose(out) || _rename(copy, renamed) || remove(name))
        return 1;
    return fopen(name, "r") || errno != ENOENT;
}

static int print_limits(void)
{
    clock_t start = clock();
    char *block, *last = NULL;

    while (clock() < start + 3) {
    }
    while ((block = malloc(1 << 24)))
        last = block + (1 << 24);
    printf("time %ld, heap to %p, stack at %p\n", (long)time(NULL), last, &start);
    return 0;
}

int main(int argc, char **argv)
{
    if (argc < 2)
        return add();
    if (!strcmp(argv[1], "files"))
        return copy_file(argv[2], argv[3], argv[4]);
    if (!strcmp(argv[1], "limits"))
        return print_limits();
    if (!strcmp(argv[1], "system"))
        return _system(argv[2]) == -1;
    for (int i = 1; i < argc; i++)
        printf("<%s>", argv[i]);
    puts("");
    assert(argc == 2);
    return 0;
}
