/* pair.c: gives calls back to the pool. The steps that run for every record are in pair.h. */
#include "format/pair.h"

uint32_t cw_pair_pop(struct cw_pairing *pairing, struct cw_call_stack *stack)
{
	uint32_t index = stack->top;
	struct cw_open_call *call = &pairing->pool[index];

	stack->depth--;
	stack->top = call->outer;
	call->outer = pairing->first_free;
	pairing->first_free = index;
	return index;
}

void cw_pair_forget(struct cw_pairing *pairing, struct cw_call_stack *stack)
{
	if (pairing->on_forget)
		pairing->on_forget(pairing, stack);
	while (stack->top)
		cw_pair_pop(pairing, stack);
	stack->untimed = 0;
	stack->depth = 0;
}
