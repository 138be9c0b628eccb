#include "base/format.h"

static void put_number(void (*put_char)(char), word_t value, unsigned base,
                       unsigned width)
{
    char digits[2 * sizeof value + 2];
    unsigned count = 0;

    while (value || count < width) {
        digits[count++] = HEX_DIGITS[value % base];
        value /= base;
    }
    while (count)
        put_char(digits[--count]);
}

void format_text(void (*put_char)(char), const char *format, va_list arguments)
{
    for (; *format; format++) {
        if (*format != '%') {
            put_char(*format);
        } else if (*++format == 's') {
            for (const char *text = va_arg(arguments, const char *); *text; text++)
                put_char(*text);
        } else if (*format == 'w') {
            put_number(put_char, va_arg(arguments, word_t), 16, 1);
        } else {
            put_number(put_char, va_arg(arguments, unsigned), *format == 'u' ? 10 : 16,
                       *format == 'b' ? 2 : 1);
        }
    }
}
