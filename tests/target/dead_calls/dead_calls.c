/* dead_calls.c: system calls that end as by a trap return, of which the library is told nothing. */
#include <setjmp.h>

#include "check.h"

#define SYSTEM_CALLS 1000

_Noreturn void trap_return(jmp_buf target, int value) __asm__("__real_longjmp");

static jmp_buf user_mode;

/* The second frame on the way out lies deeper than the library's own stack reaches. */
SUBJECT static void restore_registers(void)
{
	trap_return(user_mode, 1);
}

SUBJECT static void go_to_user(void)
{
	volatile char scratch[3000];

	scratch[0] = 0;
	restore_registers();
	OPAQUE(scratch[0]);
}

SUBJECT static long serve(long depth)
{
	return depth ? OPAQUE(serve(depth - 1)) : 0;
}

SUBJECT static void take_trap(long number)
{
	serve(number % 9);
	go_to_user();
	OPAQUE(0);
}

SUBJECT static void run_process(void)
{
	for (volatile long number = 0; number < SYSTEM_CALLS; number++) {
		if (!setjmp(user_mode))
			take_trap(number);
	}
}

int main(void)
{
	run_process();
	return 0;
}
