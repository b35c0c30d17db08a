/* probed.c: a known number of calls, few enough for the smallest buffer. */
#define BRANCHES 10

static volatile int sum;

__attribute__((noinline)) static void leaf(int value)
{
	sum += value;
}

__attribute__((noinline)) static void branch(int value)
{
	leaf(value);
	leaf(sum);
	sum = 0;
}

int main(void)
{
	for (int i = 0; i < BRANCHES; i++)
		branch(i);
	return 0;
}
