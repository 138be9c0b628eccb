// Measures how close a task has come to the end of its stack.

#include <stdint.h>

#define UNUSED_WORD 0xA5A5A5A5 // task_create fills each stack with it

// `stack` is the lowest address. Returns how many words the task has never reached.
int count_unused_words(const uint32_t *stack, int word_count)
{
    // Your code goes here.
    return stack ? word_count : 0;
}
