// Links in much of the C library, and has one constant to edit.

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#ifndef CONSTANT
#define CONSTANT 1
#endif

void *volatile used[] = {snprintf, sscanf, strtod, qsort, strftime, pow, sin};
volatile int result;

int main(void)
{
    result = CONSTANT;
    return 0;
}

void _fini(void)
{
}
