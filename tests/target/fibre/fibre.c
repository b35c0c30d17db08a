/* fibre.c: a thread with a shadow stack of its own sleeps in a traced call. */
#include <callwake/port.h>

#include "check.h"

#define NAPS 3

SUBJECT static long nap(long number)
{
	thrd_sleep(&(struct timespec){ .tv_nsec = 20000000 }, NULL);
	return number + 1;
}

CW_NOTRACE static struct cw_thread *switch_to(struct cw_thread *next)
{
	uintptr_t irq = k_irq_save();
	struct cw_thread *previous = cw_current_thread();

	cw_thread_switch(next);
	k_irq_restore(irq);
	return previous;
}

int main(void)
{
	static struct cw_thread fibre;
	static struct cw_frame frames[8];
	struct cw_thread *own;

	cw_thread_add(&fibre, "fibre", frames, COUNT(frames));
	COMMAND("graph nap");
	own = switch_to(&fibre);
	for (long i = 0; i < NAPS; i++)
		CHECK_EQUAL(nap(i), i + 1);
	switch_to(own);
	COMMAND("off; dump");
	return 0;
}
