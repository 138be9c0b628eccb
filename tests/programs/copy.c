// Calls the C library's memcpy, of which the stub has a copy of its own.

#include <string.h>

char destination[16];
const char *volatile source = "pistub";

int main(void)
{
    memcpy(destination, source, strlen(source) + 1);
    return 0;
}
