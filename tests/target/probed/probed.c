/* probed.c: leaves a small, known trace from every CPU, each time a line is typed. */
#include "check.h"

#define CALLS 5

SUBJECT static long leaf(long value)
{
	return value + 1;
}

SUBJECT static long branch(long value)
{
	return OPAQUE(leaf(value));
}

int main(void)
{
	COMMAND("patch protocol trap; buffer 8K; graph branch leaf");
	for (;;) {
		for (unsigned cpu = 0; cpu < k_cpu_count(); cpu++) {
			run_on(cpu);
			for (long i = 0; i < CALLS; i++)
				CHECK_EQUAL(branch(i), i + 1);
		}
		COMMAND("pause; dump");
		puts("waiting");
		if (getchar() == EOF)
			return 0;
		COMMAND("resume");
	}
}
