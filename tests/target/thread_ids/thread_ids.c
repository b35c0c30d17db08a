/* thread_ids.c: threads with ids of the firmware's own, one of which is used twice. */
#include "check.h"

#define PID 4242

SUBJECT static void work(void)
{
}

int main(void)
{
	static struct cw_frame frames[2][8];
	static struct cw_thread threads[2];
	struct cw_thread *self;
	uintptr_t irq;

	COMMAND("function work --thread 4242");
	cw_thread_add(&threads[0], "old", frames[0], COUNT(frames[0]));
	cw_thread_add(&threads[1], "new", frames[1], COUNT(frames[1]));
	CHECK_EQUAL(cw_thread_set_id(&threads[0], PID), 0);
	CHECK_EQUAL(cw_thread_set_id(&threads[1], PID), CW_EBUSY);
	CHECK_EQUAL(cw_thread_set_id(&threads[1], 0), CW_EINVAL);
	CHECK_EQUAL(cw_thread_set_id(&threads[1], CW_THREAD_ID_MASK + 1), CW_EINVAL);
	cw_thread_remove(&threads[0]);
	CHECK_EQUAL(cw_thread_set_id(&threads[1], PID), 0);

	irq = k_irq_save();
	self = cw_current_thread();
	work();
	cw_thread_switch(&threads[1]);
	work();
	cw_thread_switch(self);
	k_irq_restore(irq);
	COMMAND("off; dump");
	return 0;
}
