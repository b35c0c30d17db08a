/* depth.c: stacks of known depths. It needs no kernel, and so runs on microcontrollers too. */
#include <stdint.h>
#include <stdio.h>

#define SUBJECT __attribute__((noinline, used))

#define KEEP(array) __asm__ volatile("" : : "r"(array) : "memory")

#define LEVELS 3

static uintptr_t places[3];

SUBJECT static void innermost(void)
{
	__asm__ volatile("");
}

SUBJECT static void small_frame(void)
{
	char bytes[40];

	KEEP(bytes);
	places[2] = (uintptr_t)__builtin_dwarf_cfa();
	innermost();
	KEEP(bytes);
}

SUBJECT static void recurse(volatile int levels)
{
	if (levels == LEVELS)
		places[1] = (uintptr_t)__builtin_dwarf_cfa();
	if (levels > 1)
		recurse(levels - 1);
	else
		small_frame();
	__asm__ volatile("");
}

SUBJECT static void large_frame(void)
{
	char bytes[400];

	KEEP(bytes);
	places[0] = (uintptr_t)__builtin_dwarf_cfa();
	recurse(LEVELS);
	KEEP(bytes);
}

SUBJECT static void never_called(void)
{
	puts("never");
}

static inline __attribute__((always_inline)) void always_inlined(void)
{
	innermost();
}

int main(void)
{
	small_frame();
	large_frame();
	printf("large_frame: %u\nrecurse: %u\n", (unsigned)(places[0] - places[1]),
	       (unsigned)(places[1] - places[2]));
	always_inlined();
	if (!*(volatile uintptr_t *)places)
		never_called();
	return 0;
}
