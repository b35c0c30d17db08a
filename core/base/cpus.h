/* cpus.h: the list of CPUs, and requests to all of them. */
#ifndef CW_BASE_CPUS_H
#define CW_BASE_CPUS_H

#include "base/atomic.h"
#include "base/system.h"

static inline struct cw_cpu *cw_cpu_at(struct cw_cpu *const *link)
{
	/* [cpu-found] Pairs with the swap in append_cpu(). */
	return cw_load_acquire(link);
}

#define cw_for_each_cpu_of(system, cpu)                              \
	for (struct cw_cpu *cpu = cw_cpu_at(&(system)->cpus); (cpu); \
	     (cpu) = CW_SMP ? cw_cpu_at(&(cpu)->next) : NULL)
#define cw_for_each_cpu(cpu) cw_for_each_cpu_of(&cw_system, cpu)

/*
 * Requests to all CPUs, under the command lock. `work` runs with interrupts masked. A late CPU
 * may run it long after a time-out, twice, or never: it must act on the state of the moment.
 */
typedef void cw_work(struct cw_cpu *cpu);

int cw_cpus_run(cw_work *work);
void cw_cpus_ask_others(cw_work *work); /* interrupts masked; does not wait */
int cw_cpus_await(bool (*has_answered)(const struct cw_cpu *cpu));
int cw_cpus_await_served(void);
void cw_cpu_join(struct cw_cpu *cpu);

/* As if every CPU ran cw_fence(), at a moment when it had nothing masked. */
int cw_cpus_fence(void);

/*
 * From the architecture. It orders memory accesses against the interrupt controller's registers,
 * which a barrier between CPUs does not.
 */
void cw_isa_io_barrier(void);

#endif
