// For other debuggers: a call to step through, a variable to watch, a loop to pause.

volatile unsigned total, iterations;

unsigned add(unsigned left, unsigned right)
{
    unsigned sum = left + right;
    return sum;
}

int main(void)
{
    total = add(2, 3);
    for (;;)
        iterations++;
}
