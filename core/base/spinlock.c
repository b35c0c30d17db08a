/* spinlock.c: keeps other CPUs out of a short stretch of code. */
#include "base/atomic.h"
#include "base/spinlock.h"
#include "base/system.h"
#include "base/wait.h"

#if CW_SMP

/* Before cw_start() there is no struct cw_cpu to name, and after a crash nobody is waited for. */
static bool is_needed(void)
{
	return cw_system.port && !cw_load(&cw_system.crashed);
}

uintptr_t cw_spin_lock(struct cw_spinlock *lock)
{
	uintptr_t irq = cw_irq_save();

	while (is_needed()) {
		struct cw_cpu *holder = NULL;

		/* [list-locked] Pairs with the release in cw_spin_unlock(). */
		if (cw_swap_if(&lock->holder, &holder, cw_this_cpu()))
			break;
		if (holder == cw_this_cpu()) {
			lock->nesting++;
			break;
		}
		cw_isa_relax();
	}
	return irq;
}

void cw_spin_unlock(struct cw_spinlock *lock, uintptr_t irq)
{
	bool is_ours = cw_system.port && cw_load(&lock->holder) == cw_this_cpu();

	if (is_ours && lock->nesting) {
		lock->nesting--;
	} else if (is_ours) {
		/* [list-unlocked] Pairs with the swap in cw_spin_lock(). */
		cw_store_release(&lock->holder, NULL);
	}
	cw_irq_restore(irq);
}

#if CW_ATOMICS

static struct cw_spinlock wide_accesses;

uintptr_t cw_exclusive_begin(void)
{
	return cw_spin_lock(&wide_accesses);
}

void cw_exclusive_end(uintptr_t state)
{
	cw_spin_unlock(&wide_accesses, state);
}

#endif
#endif
