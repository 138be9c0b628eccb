int add(int first, int second)
{
    return first + second;
}

int main(void)
{
    return add(2, 3);
}
