/* lock.c: the lock that serialises commands. */
#include "base/assert.h"
#include "base/atomic.h"
#include "base/error.h"
#include "base/lock.h"
#include "base/system.h"
#include "base/wait.h"

struct cw_system cw_system;

/* The smallest library has no code for waiting, and refuses a second command at once. */
#define CAN_WAIT (CW_SMP || CW_CONSOLE || CW_STREAM)

static struct cw_thread *lock_owner;
static unsigned lock_waiters;
static void (*owed_work)(void); /* by a hook that found the lock taken */

static bool try_lock(struct cw_thread *self)
{
	struct cw_thread *nobody = NULL;

	/* [lock-taken] Pairs with the release in release_lock(). */
	return cw_swap_if(&lock_owner, &nobody, self);
}

static void release_lock(void)
{
	/* [lock-released] Pairs with the swap in try_lock(). */
	cw_store_release(&lock_owner, NULL);
}

static int wait_for_lock(struct cw_thread *self)
{
	struct cw_wait wait = cw_wait_begin();

	do {
		/* The owner may be waiting for this CPU, whose interrupts may be masked. */
		uintptr_t irq = cw_irq_save();

		cw_ipi();
		cw_irq_restore(irq);
		if (!cw_wait_more_yielding(&wait))
			return cw_fail(CW_EBUSY, "another command was still running after %u ms",
				       cw_timeout_ms());
	} while (!try_lock(self));
	return 0;
}

static bool is_in_hook(const struct cw_thread *self)
{
	if (!CW_SHARING)
		return false;
	/* Hidden threads share `self`, and another may have been preempted in the slow path. */
	return cw_system.port->hides_threads ? cw_peek(&self->in_callback) : self->hook_depth;
}

int cw_lock(void)
{
	struct cw_thread *self;
	int error;

	if (!cw_system.port)
		return cw_fail(CW_ECONTEXT, "cw_start() has not run");
	if (cw_load(&cw_system.crashed))
		return cw_fail(CW_ECONTEXT, "commands cannot run after cw_crash()");
	if (CW_RELOCATION && cw_has_moved())
		return cw_fail(CW_ECONTEXT, "the image has moved; call cw_start() again");

	self = cw_this_thread();
	if (cw_is_in_interrupt(self))
		return cw_fail(CW_ECONTEXT, "commands cannot run in an interrupt");
	if (!cw_can_mask())
		return cw_fail(CW_ECONTEXT, "commands cannot run in an unprivileged thread");
	if (is_in_hook(self))
		return cw_fail(CW_ECONTEXT, "commands cannot run in a hook");
	if (cw_load(&lock_owner) == self)
		return cw_fail(CW_ECONTEXT, "commands cannot run inside another command");
	if (try_lock(self))
		return 0;
	if (!CAN_WAIT)
		return cw_fail(CW_EBUSY, "another command is running");

	cw_add(&lock_waiters, 1);
	error = wait_for_lock(self);
	cw_add(&lock_waiters, -1u);
	return error;
}

/* A hidden thread has no identity that follows it to another CPU. */
bool cw_lock_is_held(void)
{
	const struct cw_thread *owner = cw_load(&lock_owner);

	return owner && (owner == cw_this_thread() || cw_system.port->hides_threads);
}

bool cw_lock_is_wanted(void)
{
	return cw_load(&lock_waiters);
}

static bool work_is_owed(void)
{
	/*
	 * [owed-work] Pairs with itself. One CPU has just left work and another has just unlocked,
	 * and at least one of them must see what the other did.
	 */
	cw_fence();
	return cw_load(&owed_work);
}

static void do_owed_work(void)
{
	while (work_is_owed() && try_lock(cw_this_thread())) {
		void (*work)(void) = cw_exchange(&owed_work, NULL);

		if (work)
			work();
		release_lock();
	}
}

int cw_unlock(int result)
{
	cw_assert_locked();
	release_lock();
	/* Only a trigger leaves work. */
	if (CW_CONSOLE)
		do_owed_work();
	return result;
}

void cw_lock_or_defer(void (*work)(void))
{
	(void)cw_exchange(&owed_work, work);
	do_owed_work();
}
