// Gives a fuzz target pseudo-random inputs. It replaces libFuzzer, which GCC lacks, in
// `make coverage`.
#include "fuzz.h"

#define INPUT_COUNT 300000
#define INPUT_SIZE 48

int main(void)
{
    uint8_t input[INPUT_SIZE];

    for (int count = 0; count < INPUT_COUNT; count++) {
        for (size_t i = 0; i < sizeof input; i++)
            input[i] = random();
        LLVMFuzzerTestOneInput(input, sizeof input);
    }
    return 0;
}
