// boot.S calls main. Try `make debug`, then `break add`, `continue` and `rpi args`.

#include "pistub.h"

int add(int left, int right)
{
    return left + right;
}

int main(void)
{
    int total = 0;

    pistub_print("Hello from the Pi.\n");
    for (int number = 1; number <= 10; number++)
        total = add(total, number);
    pistub_break(); // GDB stops here: `print total`
    return total;
}
