// Three functions whose arguments do not all fit the simple rule.

int sum6(int a, int b, int c, int d, int e, int f)
{
    int sum = a + b + c + d + e + f;
    return sum;
}

int low_half(int shift, long long wide)
{
    return (int)wide << shift;
}

long long join(unsigned high, unsigned low)
{
    return (long long)high << 32 | low;
}

int main(void)
{
    sum6(10, 20, 30, 40, 50, 60);
    low_half(1, 0x700000009);
    join(3, 4);
    return 0;
}
