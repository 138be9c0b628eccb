// Tells the user that a feature slows the program. The helper gets only the two values,
// since the whole text would double the traffic of a `watch`.
#pragma once

// host/pistub/rsp/console.py reads this definition.
#define SLOWDOWN_NOTICE_FORMAT \
    "Slowed by %s:\n"          \
    "the program runs about %u times slower than a simple loop at full speed.\n"

// As console_flush, it overwrites the reply.
void slowdown_notice_send(const char *cause_names, unsigned factor);
