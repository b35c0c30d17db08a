/* chain.h: a peak's chain of calls, as functions with their shares of the stack. */
#ifndef MODEL_CHAIN_H
#define MODEL_CHAIN_H

#include "capture/dump.h"

struct chained_call {
	const struct function *function;
	unsigned times; /* that it is open, one inside the other */
	uint64_t bytes; /* of them all; only in a peak of `maxstack` */
};

/* Innermost first. The caller frees the array. */
GArray *calls_of_chain(const struct dump *dump, const struct peak *peak, size_t chain);

#endif
