/* lock.c: time, memory, bounded waits, and the lock that serialises commands. */
#include "base/system.h"

#define DEFAULT_TIMEOUT_MS 1000

struct cw_system cw_system;
struct cw_gate cw_lockless_readers;

static struct cw_thread *lock_owner;
static unsigned lock_waiters;

void *cw_alloc(size_t size)
{
	return cw_system.port->alloc ? cw_system.port->alloc(size) : NULL;
}

int cw_await_lockless_readers(void)
{
	struct cw_wait wait = cw_wait_begin();

	while (!cw_gate_is_empty(&cw_lockless_readers)) {
		if (!cw_wait_more_yielding(&wait))
			return cw_fail(
				CW_ETIMEDOUT,
				"a freeze or a crash was still reading the trace after %u ms",
				cw_timeout_ms());
	}
	return 0;
}

/* Memory that a reader may still be in is better lost than reused. */
void cw_free(void *memory)
{
	if (memory && cw_system.port->free && !cw_await_lockless_readers())
		cw_system.port->free(memory);
}

uint64_t cw_ns_to_ticks(uint64_t ns)
{
	const uint64_t second = 1000000000;
	uint64_t hz = cw_system.port->clock_hz;

	return ns / second * hz + (ns % second * hz + second - 1) / second;
}

unsigned cw_timeout_ms(void)
{
	return cw_peek(&cw_system.options.timeout_ms) ?: DEFAULT_TIMEOUT_MS;
}

struct cw_wait cw_wait_begin_ms(unsigned limit_ms)
{
	uint64_t ticks = cw_system.port->clock_hz * limit_ms / 1000;

	return (struct cw_wait){ .deadline = cw_clock() + ticks };
}

struct cw_wait cw_wait_begin(void)
{
	return cw_wait_begin_ms(cw_timeout_ms());
}

bool cw_wait_more(struct cw_wait *wait)
{
	if (wait->expired)
		return false;
	cw_isa_relax();
	wait->expired = (int64_t)(cw_clock() - wait->deadline) >= 0;
	return true;
}

bool cw_wait_more_yielding(struct cw_wait *wait)
{
	if (cw_system.port->yield)
		cw_system.port->yield();
	return cw_wait_more(wait);
}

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

int cw_lock(void)
{
	struct cw_thread *self;
	int error;

	if (!cw_system.port)
		return cw_fail(CW_ECONTEXT, "cw_start() has not run");
	if (cw_load(&cw_system.crashed))
		return cw_fail(CW_ECONTEXT, "commands cannot run after cw_crash()");

	self = cw_this_thread();
	if (self->trap_depth)
		return cw_fail(CW_ECONTEXT, "commands cannot run in an interrupt");
	/* Hidden threads share `self`, and another may have been preempted in the slow path. */
	if (cw_system.port->hides_threads ? cw_peek(&self->in_callback) : self->hook_depth)
		return cw_fail(CW_ECONTEXT, "commands cannot run in a hook");
	if (cw_load(&lock_owner) == self)
		return cw_fail(CW_ECONTEXT, "commands cannot run inside another command");
	if (try_lock(self))
		return 0;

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
	return cw_load(&cw_system.on_unlock);
}

static void do_owed_work(void)
{
	while (work_is_owed() && try_lock(cw_this_thread())) {
		void (*work)(void) = cw_exchange(&cw_system.on_unlock, NULL);

		if (work)
			work();
		release_lock();
	}
}

int cw_unlock(int result)
{
	cw_assert_locked();
	release_lock();
	do_owed_work();
	return result;
}

void cw_lock_or_defer(void (*work)(void))
{
	(void)cw_exchange(&cw_system.on_unlock, work);
	do_owed_work();
}
