/* exclusive.c: an atomic update, which is a loop of exclusive accesses on most architectures. */
#include <stdatomic.h>

long swap_if_zero(atomic_long *word);

long swap_if_zero(atomic_long *word)
{
	long expected = 0;

	return atomic_compare_exchange_strong(word, &expected, 1);
}
