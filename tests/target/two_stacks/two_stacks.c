/* two_stacks.c: a live call on a lower stack lies above dead ones, and must not go with them. */
#include <setjmp.h>

#include "check.h"

#define ROUNDS	   1000
#define STACK_SIZE 65536

_Noreturn void trap_return(jmp_buf target, int value) __asm__("__real_longjmp");
void call_on_stack(void (*function)(void), void *top);

static _Alignas(16) char stacks[2 * STACK_SIZE];
static char *const lower = stacks + STACK_SIZE;
static char *const upper = stacks + sizeof(stacks);
static jmp_buf user_mode;

SUBJECT static void never_return(void)
{
	trap_return(user_mode, 1);
}

SUBJECT static void on_upper(void)
{
	OPAQUE(0);
}

SUBJECT static void on_lower(void)
{
	call_on_stack(on_upper, upper);
	OPAQUE(0);
}

int main(void)
{
	for (volatile long round = 0; round < ROUNDS; round++) {
		if (!setjmp(user_mode))
			call_on_stack(never_return, upper);
		call_on_stack(on_lower, lower);
	}
	return 0;
}
