// The subset of printf that packets and messages need.
#pragma once

#include <stdarg.h>

#include "base/base.h"

#define HEX_DIGITS "0123456789abcdef"

// Supports %s, %u, %x (unsigned), %b (a byte as two hex digits), %w (a word_t in hex).
void format_text(void (*put_char)(char), const char *format, va_list arguments);
