/* first.c: the smallest program worth tracing. docs/one-call.md follows its call of square(). */
#include <stdio.h>

/* An inlined call has no entry to trace, and the compiler would inline anything this small. */
__attribute__((noinline)) static int square(int n)
{
	return n * n;
}

int main(void)
{
	volatile int seven = 7; /* or the compiler would work out the answer itself */

	printf("%d\n", square(seven));
	return 0;
}
