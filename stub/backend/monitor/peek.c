// port/peek.h for the Pi 1, whose devices the stub shares with the program.

#include "port/peek.h"

#include "board/pi1/timer_match.h"
#include "drivers/arm_timer.h"
#include "port/board.h"
#include "port/memory.h"

struct timer_controls board_begin_peek(void)
{
    board_release_uart();
    arm_timer_pause();
    timer_match_update(ACTIVITY_STUB); // withdraws a match that came during the stop
    return (struct timer_controls){0, 0};
}

bool board_peek_register(word_t physical, uint32_t *value)
{
    return cpu_read_device(physical, value);
}
