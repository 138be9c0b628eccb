// Signatures that the generated ones do not cover, and a system call.

#define NO_IPA __attribute__((noipa))

struct __attribute__((packed)) odd {
    int tag;
    long long wide;
};

union both {
    long long wide;
    int narrow;
};

struct bits {
    unsigned low : 3, high : 5;
};

NO_IPA int packed(int first, struct odd odd, int after)
{
    return first + odd.tag + after;
}

NO_IPA int with_union(int first, union both both, struct bits bits)
{
    return first + both.narrow + bits.low;
}

NO_IPA void variadic(double first, ...)
{
    (void)first;
}

int main(void)
{
#ifdef __aarch64__
    __asm__ volatile("msr cpacr_el1, %0; isb" : : "r"(3L << 20));
#define NUMBER_REGISTER "x8"
#else
#define NUMBER_REGISTER "r7"
#endif
    packed(0, (struct odd){1, 2}, 3);
    with_union(4, (union both){5}, (struct bits){3, 9});
    variadic(1.5, 6);
    __asm__ volatile("mov " NUMBER_REGISTER ", #64; system_call: svc #18"
                     :
                     :
                     : NUMBER_REGISTER);
}
