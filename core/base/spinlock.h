/*
 * spinlock.h: a lock that is held with interrupts masked, over code that waits for nothing.
 *
 * An NMI or a crash never waits for it, since the holder may be underneath or stopped. So whatever
 * it guards must be readable at every instant.
 */
#ifndef CW_BASE_SPINLOCK_H
#define CW_BASE_SPINLOCK_H

#include "base/atomic.h"

struct cw_spinlock {
	struct cw_cpu *holder;
	unsigned nesting; /* how often its holder has taken it again */
};

#if CW_SMP
uintptr_t cw_spin_lock(struct cw_spinlock *lock);
void cw_spin_unlock(struct cw_spinlock *lock, uintptr_t irq);
#else
#define cw_spin_lock(lock)	  ((void)(lock), cw_irq_save())
#define cw_spin_unlock(lock, irq) ((void)(lock), cw_irq_restore(irq))
#endif

#endif
