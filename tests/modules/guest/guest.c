/* guest.c: the module that the soak loads, sends its workers through, and unloads. */
#include "soak/soak.h"

static volatile bool is_loaded;

SUBJECT static long guest_inner(long n)
{
	return OPAQUE(soak_fib(3)) * n;
}

SUBJECT __attribute__((used)) static long guest_other(long n)
{
	return 2 * n;
}

/* long double takes the thread through libgcc, which keeps no frame records. */
SUBJECT static long guest_twice(long n)
{
	volatile long double half = 0.5L;

	guest_calls++;
	CHECK(half * half + half == 0.75L && is_loaded);
	return OPAQUE(guest_inner(n));
}

int module_init(void)
{
	is_loaded = true;
	guest_entry = guest_twice;
	return 0;
}

void module_exit(void)
{
	guest_entry = NULL;
}
