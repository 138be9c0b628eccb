#include "rsp/request.h"

int parse_hex_digit(int digit)
{
    if (digit >= '0' && digit <= '9')
        return digit - '0';
    digit |= 'a' - 'A';
    return digit >= 'a' && digit <= 'f' ? digit - 'a' + 10 : -1;
}

static bool accept_until(struct request *request, const char *text, char terminator)
{
    uint8_t *next = request->next;

    for (; *text && *text != terminator; text++, next++)
        if (next == request->end || *next != (uint8_t)*text)
            return false;
    request->next = next;
    return true;
}

bool request_accept(struct request *request, const char *text)
{
    return accept_until(request, text, '\0');
}

bool request_accept_any(struct request *request, const char *words)
{
    char first_byte = request_get_remaining(request) ? *request->next : 0;

    for (const char *word = words; *word; word++)
        if (*word == first_byte && (word == words || word[-1] == ' ') &&
            accept_until(request, word, ' '))
            return true;
    return false;
}

void request_expect(struct request *request, char separator)
{
    if (request_get_remaining(request) && *request->next == (uint8_t)separator)
        request->next++;
    else
        request->is_malformed = true;
}

word_t request_read_number(struct request *request)
{
    const uint8_t *first = request->next;
    word_t number = 0;

    for (; request_get_remaining(request) && parse_hex_digit(*request->next) >= 0;
         request->next++) {
        request->is_malformed |= number > UINTPTR_MAX >> 4;
        number = number << 4 | parse_hex_digit(*request->next);
    }
    request->is_malformed |= request->next == first;
    return number;
}

word_t request_read_field(struct request *request, char separator)
{
    word_t number = request_read_number(request);

    request_expect(request, separator);
    return number;
}

void request_read_hex(struct request *request, void *destination, size_t size)
{
    request->is_malformed |= size > request_get_remaining(request) / 2;
    for (size_t i = 0; i < size && !request->is_malformed; i++) {
        int high = parse_hex_digit(*request->next++);
        int low = parse_hex_digit(*request->next++);
        request->is_malformed = high < 0 || low < 0;
        ((uint8_t *)destination)[i] = high * 16 + low;
    }
}

bool request_is_complete(const struct request *request)
{
    return !request->is_malformed && request->next == request->end;
}
