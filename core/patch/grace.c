/*
 * grace.c: waits until no thread, interrupt or NMI can be inside a callback or a site as it was.
 *
 * Each thread counts how deep it is in callbacks, and an interrupt or NMI uses the count of the
 * thread that it interrupted. The wait is for those counts to reach 0, and not for context
 * switches, so a thread that only computes delays nothing.
 */
#include "base/atomic.h"
#include "base/cpus.h"
#include "base/error.h"
#include "base/header.h"
#include "base/system.h"
#include "base/thread.h"
#include "base/wait.h"
#include "format/printf.h"
#include "patch/grace.h"

/* How often an interrupt has stopped a thread between the two instructions of a site. */
static unsigned long parkings;

/*
 * Hidden threads are those of a port with `hides_threads`, which the library cannot list. These
 * count how many are using a subscriber. New ones join the count of the current phase, so the other
 * count falls to 0 however busy they are. The phase changes under the command lock.
 */
static unsigned hidden_counts[2];
static unsigned hidden_phase;

static bool blame(const struct cw_thread *thread, struct cw_thread_name *culprit)
{
	culprit->id = thread->id;
	cw_format(culprit->name, sizeof(culprit->name), "%s", thread->name);
	return true;
}

static int fail_for_thread(const struct cw_thread_name *culprit, const char *place)
{
	return cw_fail(CW_ETIMEDOUT, "thread %s-%u was still inside %s after %u ms", culprit->name,
		       (unsigned)culprit->id, place, cw_timeout_ms());
}

static bool mark_thread(struct cw_thread *thread, void *unused)
{
	(void)unused;
	cw_store(&thread->holds_up_grace, true);
	return false;
}

static bool is_in_old_hook(struct cw_thread *thread, void *culprit)
{
	/* [hooks-found-left] Pairs with the release of the flag in leave_hooks(). */
	if (!cw_load_acquire(&thread->holds_up_grace))
		return false;
	/* [depth-found] Pairs with the release of the depth there. */
	if (cw_load_acquire(&thread->hook_depth) & ~CW_HOOK_DEPTH_SHARED)
		return blame(thread, culprit);
	cw_store(&thread->holds_up_grace, false);
	return false;
}

unsigned *cw_grace_enter_hidden(void)
{
	unsigned *count = &hidden_counts[cw_load(&hidden_phase)];

	cw_add(count, 1);
	return count;
}

void cw_grace_leave_hidden(unsigned *count)
{
	/* [hidden-left] Done with the subscriber; pairs with the acquire in drain_other_phase(). */
	cw_add(count, -1u);
}

static int drain_other_phase(void)
{
	struct cw_wait wait = cw_wait_begin();

	/* [hidden-found-left] Pairs with the add in cw_grace_leave_hidden(). */
	while (cw_load_acquire(&hidden_counts[!hidden_phase])) {
		if (!cw_wait_more_yielding(&wait))
			return cw_fail(CW_ETIMEDOUT,
				       "a thread was still inside a callback after %u ms",
				       cw_timeout_ms());
	}
	return 0;
}

/* Both counts must drain: a thread may read the phase, and join its count a grace period later. */
static int await_hidden_threads(void)
{
	/* [other-phase-drained] */
	int error = drain_other_phase();

	if (error)
		return error;
	cw_store(&hidden_phase, !hidden_phase);
	/* [own-phase-drained] */
	return drain_other_phase();
}

int cw_grace_hooks(void)
{
	struct cw_thread_name culprit;
	struct cw_wait wait;
	int error;

	/*
	 * [depths-shown] Stands in for a fence in load_subscriber(): after this round, each CPU has
	 * shown us its raised depth or will load the new pointer.
	 */
	error = cw_cpus_fence();
	if (error)
		return error;

	cw_threads_any(mark_thread, NULL);
	wait = cw_wait_begin();
	while (cw_threads_any(is_in_old_hook, &culprit)) {
		if (!cw_wait_more_yielding(&wait))
			return fail_for_thread(&culprit, "a callback");
	}
	return cw_system.port->hides_threads ? await_hidden_threads() : 0;
}

/* The thread's count is atomic, as a hidden thread may leave its interrupt on another CPU. */
void cw_grace_park_in_site(struct cw_thread *thread)
{
	cw_add(&thread->parked_in_sites, 1);
	/* [parking-counted] The thread's count first; pairs with cw_grace_sites(). */
	cw_add(&parkings, 1);
}

void cw_grace_leave_site(struct cw_thread *thread)
{
	cw_add(&thread->parked_in_sites, -1u);
}

static bool is_parked_in_site(struct cw_thread *thread, void *culprit)
{
	return cw_load(&thread->parked_in_sites) && blame(thread, culprit);
}

/*
 * Seeing no thread parked is not enough: one may have left its interrupt and be about to take
 * another at the same address. An IPI round makes every such thread move on or park again.
 */
int cw_grace_sites(void)
{
	struct cw_wait wait = cw_wait_begin();
	struct cw_thread_name culprit;
	bool parked;

	do {
		/* [parkings-read] Pairs with the add in cw_grace_park_in_site(). */
		unsigned long before = cw_load_acquire(&parkings);

		parked = cw_threads_any(is_parked_in_site, &culprit);
		if (!parked) {
			int error = cw_cpus_fence();

			/* [second-look] */
			if (error || cw_load(&parkings) == before)
				return error;
		}
	} while (cw_wait_more_yielding(&wait));

	if (parked)
		return fail_for_thread(&culprit, "a site");
	return cw_fail(CW_ETIMEDOUT, "interrupts kept landing inside sites for %u ms",
		       cw_timeout_ms());
}
