volatile int factor = 2;

__attribute__((noinline)) int scale(int length)
{
	return length * factor;
}
