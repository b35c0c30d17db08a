/* spinlock.c: unfair on purpose, as a fair lock stalls behind a CPU that an emulator pauses. */
#include "internal.h"

uint64_t k_patience_deadline(void)
{
	return k_clock() + K_PATIENCE_S * k_clock_hz();
}

static void spin_until_free(const struct k_spinlock *lock)
{
	uint64_t deadline = k_patience_deadline();

	while (__atomic_load_n(&lock->held, __ATOMIC_RELAXED)) {
		if (k_clock() > deadline)
			k_panic("the spinlock at %p was held for %d s", (const void *)lock,
				K_PATIENCE_S);
		k_arch_relax();
	}
}

uintptr_t k_spin_lock(struct k_spinlock *lock)
{
	uintptr_t irq = k_mask();

	/* Pairs with the release in k_spin_unlock(). */
	while (__atomic_exchange_n(&lock->held, 1, __ATOMIC_ACQUIRE))
		spin_until_free(lock);
	return irq;
}

void k_spin_unlock(struct k_spinlock *lock, uintptr_t irq)
{
	/* Pairs with the acquire in k_spin_lock(). */
	__atomic_store_n(&lock->held, 0, __ATOMIC_RELEASE);
	k_unmask(irq);
}
