// Parses a packet from left to right. An error sets `is_malformed`, which stays set, so
// a handler reads every field and then checks once, with validate_request.
#pragma once

#include "base/base.h"

struct request {
    uint8_t *next, *end;
    bool is_malformed;
};

int parse_hex_digit(int digit); // -1 if it is not one

static inline size_t request_get_remaining(const struct request *request)
{
    return request->end - request->next;
}

// Consumes `text` if it comes next.
bool request_accept(struct request *request, const char *text);
// The same for the first match among `words`, which are separated by spaces.
bool request_accept_any(struct request *request, const char *words);
void request_expect(struct request *request, char separator);
// Reads a number in hex.
word_t request_read_number(struct request *request);
// The same, followed by `separator`.
word_t request_read_field(struct request *request, char separator);
// Decodes 2 * `size` hex digits. `destination` may be where they start.
void request_read_hex(struct request *request, void *destination, size_t size);
// Whether all of it was read without an error.
bool request_is_complete(const struct request *request);
