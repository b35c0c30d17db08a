/* errata.c: code that the Cortex-A53's errata would bite, were it not worked around. */
#include "check.h"

long load_at_end_of_page(void);

static volatile long sink;

SUBJECT static long store_then_multiply(long a, long b, long c)
{
	sink = a;
	__asm__ volatile("" : "+r"(a) : : "memory");
	a = a * b + c;
	__asm__ volatile("" : "+r"(a) : : "memory");
	return a;
}

int main(void)
{
	CHECK_EQUAL(load_at_end_of_page(), 42);
	CHECK_EQUAL(store_then_multiply(2, 3, 4), 10);
	printf("%g\n", strtod("1.5", NULL));
	return 0;
}
