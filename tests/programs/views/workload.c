// Many kinds of compiled instruction, for the views to describe.

struct pair {
    short left;
    long long right;
};

volatile int depth = 2;
volatile signed char bytes[4] = {-3, 5, 7, 9};
struct pair shared;

__attribute__((noipa)) int leaf(int *numbers, int count, int a, int b, int fifth)
{
    int total = a * b - fifth;
    for (int index = 0; index < count; index++) {
        total += numbers[index] > 2 ? numbers[index] << a : bytes[index] ^ b;
    }
    return total;
}

__attribute__((noipa)) int recurse(int level)
{
    int numbers[3] = {level, 2, 3};
    if (level == 0) {
        return leaf(numbers, 3, 4, 5, 0x55);
    }
    shared.left = (short)level;
    shared.right += (long long)level << 33;
    return recurse(level - 1) + numbers[depth];
}

int (*volatile indirect)(int) = recurse;

__attribute__((noipa)) void finished(int result)
{
    depth = result;
}

int main(void)
{
    finished(indirect(depth));
    for (;;) {
    }
}
