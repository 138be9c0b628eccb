// main returns into boot.S's halt loop, with or without a value.

#ifndef RESULT
#define RESULT 0
#endif

volatile int is_idle_kernel;

static __attribute__((noinline)) int get_result(void)
{
    if (is_idle_kernel) {
#ifdef __aarch64__
        __asm__ volatile("msr daifclr, #2");
#else
        __asm__ volatile("cpsie i");
#endif
    }
    return RESULT;
}

#ifdef IS_VOID
void main(void)
{
    get_result();
}
#else
int main(void)
{
    return get_result();
}
#endif
