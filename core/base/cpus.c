/* cpus.c: asks every CPU to do something, and names the one that does not. */
#include "base/assert.h"
#include "base/atomic.h"
#include "base/cpus.h"
#include "base/error.h"
#include "base/system.h"
#include "base/wait.h"

/* Written under the command lock. */
static cw_work *requested_work;
static uintptr_t request; /* only ever compared for equality, so it may wrap */

void cw_ipi(void)
{
	struct cw_cpu *cpu = cw_this_cpu();
	uintptr_t latest;
	cw_work *work;

	cw_assert_masked();
	if (!CW_SMP)
		return;
	/*
	 * [ipi-received] The handler's acknowledgement before the request, or it could swallow the
	 * IPI of a request that we miss. Pairs with the barrier in cw_cpus_ask_others().
	 */
	cw_isa_io_barrier();
	/* [request-read] Pairs with the release in cw_cpus_ask_others(). */
	latest = cw_load_acquire(&request);
	if (latest == cpu->served || !cpu->lanes)
		return;
	work = cw_load(&requested_work);
	work(cpu);
	/* [request-served] Pairs with the acquire in has_served(). */
	cw_store_release(&cpu->served, latest);
}

void cw_cpus_ask_others(cw_work *work)
{
	const struct cw_cpu *self = cw_this_cpu();

	cw_assert_locked();
	cw_assert_masked();
	if (!CW_SMP)
		return;
	cw_system.ipi_rounds++;
	cw_store(&requested_work, work);
	/* [request-made] Pairs with the acquire in cw_ipi(). */
	cw_store_release(&request, request + 1);
	/*
	 * [request-before-cpus] We see a new CPU, or it sees this request.
	 * Pairs with the fence in cw_cpu_join().
	 */
	cw_fence();
	/* [ipi-sent] The request before the IPIs; pairs with the barrier in cw_ipi(). */
	cw_isa_io_barrier();

	cw_for_each_cpu(cpu) {
		if (cpu != self && cw_load(&cpu->online))
			cw_system.port->send_ipi(cpu->id);
	}
}

int cw_cpus_await(bool (*has_answered)(const struct cw_cpu *cpu))
{
	struct cw_wait wait = cw_wait_begin();

	cw_for_each_cpu(cpu) {
		/* [offline-seen] Pairs with the release in cw_cpu_offline(). */
		while (cw_load_acquire(&cpu->online) && !has_answered(cpu)) {
			if (!cw_wait_more(&wait))
				return cw_fail(CW_ETIMEDOUT, "CPU %u did not answer within %u ms",
					       cpu->id, cw_timeout_ms());
		}
	}
	return 0;
}

static bool has_served(const struct cw_cpu *cpu)
{
	/* [service-seen] Pairs with the release in cw_ipi(). */
	return cw_load_acquire(&cpu->served) == request;
}

int cw_cpus_await_served(void)
{
	/* [ipi-awaited] */
	return cw_cpus_await(has_served);
}

int cw_cpus_run(cw_work *work)
{
	/* Masked, so that the CPU that got no IPI is the one that does the work here. */
	uintptr_t irq = cw_irq_save();

	if (CW_SMP) {
		cw_cpus_ask_others(work);
		cw_ipi();
	} else {
		work(cw_this_cpu());
	}
	cw_irq_restore(irq);
	return CW_SMP ? cw_cpus_await_served() : 0;
}

static void do_nothing(struct cw_cpu *cpu)
{
	(void)cpu;
}

/* The request orders our past before each CPU's future, and its answer the other way round. */
int cw_cpus_fence(void)
{
	return CW_SMP ? cw_cpus_run(do_nothing) : 0;
}

static void append_cpu(struct cw_cpu *cpu)
{
	struct cw_cpu **link = &cw_system.cpus;
	struct cw_cpu *found = NULL;

	/* [cpu-listed] Pairs with the acquire in cw_cpu_at(). */
	while (!cw_swap_if(link, &found, cpu) && found != cpu) {
		link = &found->next;
		found = NULL;
	}
}

/* Takes no lock: a request in progress either waits for this CPU or is answered here. */
void cw_cpu_join(struct cw_cpu *cpu)
{
	if (!CW_SMP) {
		cw_system.cpus = cpu;
		cpu->online = true;
		return;
	}
	append_cpu(cpu);
	cw_store(&cpu->online, true);
	/* [online-before-request] Pairs with the fence in cw_cpus_ask_others(). */
	cw_fence();
	/* [new-cpu-answers] */
	cw_ipi();
}
