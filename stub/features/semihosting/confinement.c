#include "features/semihosting/confinement.h"

#include "features/semihosting/file_io.h"
#include "target/memory.h"
#include "transport/console.h"

#define MAX_PATH_SIZE 4096

bool allows_any_path;

// GDB may run on Windows.
static bool is_separator(char character)
{
    return character == '/' || character == '\\';
}

// Any ".." counts, even after a directory: that may be a symbolic link.
static bool may_leave_directory(const char *path)
{
    if (is_separator(path[0]) || (path[0] && path[1] == ':'))
        return true;
    for (const char *each = path; *each; each++)
        if ((each == path || is_separator(each[-1])) && each[0] == '.' &&
            each[1] == '.' && (!each[2] || is_separator(each[2])))
            return true;
    return false;
}

static enum file_io_error check_path(word_t address, word_t length)
{
    static char path[MAX_PATH_SIZE + 1];

    if (length >= MAX_PATH_SIZE)
        return FILE_IO_ENAMETOOLONG;
    if (memory_read_ram(address, path, length + 1) != length + 1)
        return FILE_IO_EFAULT;
    path[length + 1] = '\0';
    if (strlen(path) > length) // GDB would read on, into bytes that were not checked
        return FILE_IO_EINVAL;
    if (allows_any_path || !may_leave_directory(path))
        return FILE_IO_SUCCESS;
    console_printf(
        "The program may not use \"%s\": only relative paths without \"..\" are "
        "allowed. To allow any: monitor semihosting any-path on\n",
        path);
    console_flush();
    return FILE_IO_EACCES;
}

bool validate_path(word_t address, word_t length)
{
    enum file_io_error error = check_path(address, length);

    if (error)
        file_io_fail(error);
    return !error;
}
