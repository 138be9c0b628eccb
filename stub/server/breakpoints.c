#include "server/breakpoints.h"

#include "server/feature.h"
#include "target/breakpoint.h"

// ADDRESS,KIND    KIND is 4 for an ARM or A64 instruction, and 2 or 3 for Thumb.
static word_t read_code_address(struct request *request)
{
    word_t address = request_read_field(request, ',');
    word_t kind = request_read_number(request);

    request->is_malformed |= kind < 2 || kind > 4 || address & 1;
    return address | (kind != 4);
}

// Z0,ADDRESS,KIND    `break delay` sends  Z0,8040,4  at the next `continue`.
// Z1,ADDRESS,KIND    `hbreak`
void handle_insert_breakpoint(struct request *request, bool is_hardware,
                              option_parser *parse_options)
{
    word_t code_address = read_code_address(request);
    const uint8_t *options = request->next;
    size_t size = parse_options ? parse_options(request) : 0;

    if (validate_request(request))
        reply_set_status(breakpoint_insert(code_address, is_hardware, options, size));
}

// z0,ADDRESS,KIND    z1,ADDRESS,KIND
static void handle_remove_breakpoint(struct request *request, bool is_hardware)
{
    word_t address = read_code_address(request) & ~(word_t)1;

    if (validate_request(request)) {
        breakpoint_remove(address, is_hardware);
        reply_set_status(ERROR_NONE);
    }
}

static void handle_insert_software(struct request *request)
{
    handle_insert_breakpoint(request, false, NULL);
}

static void handle_insert_hardware(struct request *request)
{
    handle_insert_breakpoint(request, true, NULL);
}

static void handle_remove_software(struct request *request)
{
    handle_remove_breakpoint(request, false);
}

static void handle_remove_hardware(struct request *request)
{
    handle_remove_breakpoint(request, true);
}

const struct feature breakpoints_feature = {
    .packets = (const struct packet[]){{"Z0", handle_insert_software},
                                       {"Z1", handle_insert_hardware},
                                       {"z0", handle_remove_software},
                                       {"z1", handle_remove_hardware},
                                       {0}},
    .on_disconnect = breakpoint_remove_all,
};
