/* instrumented.c: the least that -finstrument-functions can do: store a time and an address. */
#include <stdint.h>

#include "subjects.h"

#define HOOK  WITHOUT_SITE __attribute__((no_instrument_function, noinline))
#define SLOTS 16

/* NOLINTBEGIN(bugprone-reserved-identifier): the compiler's names */
void __cyg_profile_func_enter(void *function, void *caller);
void __cyg_profile_func_exit(void *function, void *caller);

static volatile struct {
	uint32_t counter; /* stands in for the register, which costs the same to read */
	uint32_t next;
	struct {
		uint32_t time;
		uintptr_t what;
	} slots[SLOTS];
} ring;

__attribute__((always_inline, no_instrument_function)) static inline void record(uintptr_t what)
{
	uint32_t next = ring.next;

	ring.slots[next].time = ring.counter;
	ring.slots[next].what = what;
	ring.next = (next + 1) % SLOTS;
}

HOOK void __cyg_profile_func_enter(void *function, void *caller)
{
	(void)caller;
	record((uintptr_t)function);
}

HOOK void __cyg_profile_func_exit(void *function, void *caller)
{
	(void)caller;
	record((uintptr_t)function + 1);
}
/* NOLINTEND(bugprone-reserved-identifier) */

WITHOUT_SITE void instrumented_subject(void)
{
	__asm__ volatile("");
}
