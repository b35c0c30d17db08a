/*
 * sched.c: scheduling from one queue, by priority and then round-robin.
 *
 * The lock is held across a context switch and released by the thread that comes next, so no
 * other CPU can pick a thread whose registers are not yet saved. Idle CPUs take no timer ticks.
 */
#include "internal.h"

#define DEFAULT_SLICE_NS 4000000

static struct k_spinlock sched_lock;

/* Under the lock. */
static struct k_thread *ready_threads;
static struct k_thread *waiting_threads;
static uint64_t slice_ticks;

static void append_thread(struct k_thread **list, struct k_thread *thread)
{
	while (*list)
		list = &(*list)->next;
	thread->next = NULL;
	*list = thread;
}

K_INLINE void queue_ready(struct k_thread *thread)
{
	struct k_thread **link = &ready_threads;

	while (*link && (*link)->priority >= thread->priority)
		link = &(*link)->next;
	thread->state = K_THREAD_READY;
	thread->next = *link;
	*link = thread;
}

K_INLINE bool may_run_on(const struct k_thread *thread, const struct k_cpu *cpu)
{
	return thread->cpus >> cpu->index & 1;
}

static void ask_to_reschedule(struct k_cpu *cpu)
{
	__atomic_store_n(&cpu->should_reschedule, true, __ATOMIC_RELAXED);
	if (cpu != k_this_cpu())
		k_send_ipi(cpu->index);
}

static void wake_idle_cpu_for(const struct k_thread *thread)
{
	for (struct k_cpu *cpu = k_cpus; cpu < k_cpus + k_machine.cpu_count; cpu++) {
		if (cpu->current == &cpu->idle && !cpu->should_reschedule &&
		    may_run_on(thread, cpu)) {
			ask_to_reschedule(cpu);
			return;
		}
	}
}

/* The IPI makes even this CPU take an interrupt, at whose end it switches. */
K_INLINE void preempt_for(const struct k_thread *thread)
{
	struct k_cpu *lowest = NULL;

	for (struct k_cpu *cpu = k_cpus; cpu < k_cpus + k_machine.cpu_count; cpu++) {
		if (!cpu->current || !may_run_on(thread, cpu))
			continue;
		if (cpu->current == &cpu->idle)
			return;
		if (cpu->current->priority < (lowest ? lowest->current : thread)->priority)
			lowest = cpu;
	}
	if (lowest) {
		__atomic_store_n(&lowest->should_reschedule, true, __ATOMIC_RELAXED);
		k_send_ipi(lowest->index);
	}
}

static void make_ready(struct k_thread *thread)
{
	cw_trace_wake(thread->fibre ?: thread->trace);
	queue_ready(thread);
	wake_idle_cpu_for(thread);
	preempt_for(thread);
}

static struct k_thread *take_ready(const struct k_cpu *cpu)
{
	for (struct k_thread **link = &ready_threads; *link; link = &(*link)->next) {
		struct k_thread *thread = *link;

		if (may_run_on(thread, cpu)) {
			*link = thread->next;
			return thread;
		}
	}
	return NULL;
}

static void set_timer_for(const struct k_cpu *cpu, const struct k_thread *next)
{
	uint64_t deadline = next == &cpu->idle ? K_FOREVER : k_clock() + slice_ticks;

	for (const struct k_thread *thread = waiting_threads; thread; thread = thread->next) {
		if (thread->last_cpu == cpu->index && thread->deadline < deadline)
			deadline = thread->deadline;
	}
	k_timer_set(deadline);
}

static struct k_thread *pick_next(struct k_cpu *cpu)
{
	struct k_thread *current = cpu->current;
	struct k_thread *next;

	if (current != &cpu->idle && current->state == K_THREAD_RUNNING)
		queue_ready(current);
	next = take_ready(cpu) ?: &cpu->idle;
	next->state = K_THREAD_RUNNING;
	next->last_cpu = cpu->index;
	cpu->current = next;
	cpu->should_reschedule = false;

	/* This CPU may have been woken for one thread and taken another. */
	for (const struct k_thread *thread = ready_threads; thread; thread = thread->next)
		wake_idle_cpu_for(thread);
	return next;
}

static void bury_predecessor(void)
{
	struct k_cpu *cpu = k_this_cpu();
	struct k_thread *ended = cpu->ended;

	cpu->ended = NULL;
	k_spin_unlock(&sched_lock, k_arch_irq_save());
	if (ended)
		k_thread_bury(ended);
}

/* Takes the lock held and releases it. Interrupts stay masked. */
static void switch_threads(void)
{
	struct k_cpu *cpu = k_this_cpu();
	struct k_thread *previous = cpu->current;
	struct k_thread *next;

#if !CW_PRODUCTION
	previous->frame_pointer = (uintptr_t)__builtin_frame_address(0);
	k_thread_has_vacated(previous, true);
#endif
	next = pick_next(cpu);
	set_timer_for(cpu, next);
	if (previous->state == K_THREAD_ENDED) {
		cpu->ended = previous;
		cw_unwind(UINTPTR_MAX);
	}
	if (next != previous) {
		k_arch_set_tls(next->tls);
		previous->fibre = cw_current_thread();
		cw_thread_switch(next->fibre ?: next->trace);
		k_arch_switch(&previous->sp, next->sp);
	}
	bury_predecessor();
}

void k_reschedule(void)
{
	uintptr_t irq = k_spin_lock(&sched_lock);

	switch_threads();
	k_unmask(irq);
}

void k_sched_began(void)
{
	bury_predecessor();
	cw_trace_irqs_on();
	k_arch_irq_enable();
}

void k_sched_start(struct k_thread *thread)
{
	uintptr_t irq = k_spin_lock(&sched_lock);

	thread->cpus = K_ALL_CPUS;
	make_ready(thread);
	k_spin_unlock(&sched_lock, irq);
}

void k_sched_end(void)
{
	k_spin_lock(&sched_lock);
	k_this_cpu()->current->state = K_THREAD_ENDED;
	switch_threads();
	__builtin_unreachable();
}

bool k_wait(const uint32_t *word, uint32_t expected, uint64_t deadline, const char *kind)
{
	uintptr_t irq = k_spin_lock(&sched_lock);
	struct k_cpu *cpu = k_this_cpu();
	struct k_thread *self = cpu->current;

	if (__atomic_load_n(word, __ATOMIC_RELAXED) != expected || k_clock() >= deadline) {
		k_spin_unlock(&sched_lock, irq);
		return k_clock() < deadline;
	}
	if (self == &cpu->idle)
		k_panic("an interrupt handler tried to block");

	self->state = K_THREAD_WAITING;
	self->awaited = word;
	self->deadline = deadline;
	append_thread(&waiting_threads, self);
	if (kind)
		cw_trace_block(word, kind);
	switch_threads();
	k_unmask(irq);
	/* Whoever was woken by name must not report a time-out, or that wake-up would be lost. */
	return !self->awaited;
}

/* Wakes those who wait for `word`, and those whose deadline is `now` or earlier. */
static void wake_threads(const uint32_t *word, unsigned at_most, uint64_t now)
{
	struct k_thread **link = &waiting_threads;

	while (*link && at_most) {
		struct k_thread *thread = *link;

		if (thread->awaited == word || thread->deadline <= now) {
			*link = thread->next;
			thread->awaited = thread->awaited == word ? NULL : thread->awaited;
			make_ready(thread);
			at_most--;
		} else {
			link = &thread->next;
		}
	}
}

void k_wake(const uint32_t *word, unsigned at_most)
{
	uintptr_t irq = k_spin_lock(&sched_lock);

	wake_threads(word, at_most, 0);
	k_spin_unlock(&sched_lock, irq);
}

void k_sched_tick(void)
{
	uintptr_t irq = k_spin_lock(&sched_lock);

	k_timer_set(K_FOREVER);
	wake_threads(NULL, K_MAX_THREADS, k_clock());
	ask_to_reschedule(k_this_cpu());
	k_spin_unlock(&sched_lock, irq);
}

void k_thread_pin(struct k_thread *thread, uint64_t cpus)
{
	uintptr_t irq = k_spin_lock(&sched_lock);
	struct k_cpu *cpu = &k_cpus[thread->last_cpu];

	thread->cpus = cpus;
	if (thread->state == K_THREAD_READY)
		wake_idle_cpu_for(thread);
	if (thread->state == K_THREAD_RUNNING && !may_run_on(thread, cpu))
		ask_to_reschedule(cpu);
	k_spin_unlock(&sched_lock, irq);

	if (thread == thrd_current() && k_can_block())
		k_reschedule();
}

void k_thread_priority(int priority)
{
	uintptr_t irq = k_spin_lock(&sched_lock);

	k_this_cpu()->current->priority = priority;
	switch_threads();
	k_unmask(irq);
}

#if !CW_PRODUCTION
bool k_all_threads_have_vacated(void)
{
	uintptr_t irq = k_spin_lock(&sched_lock);
	bool all = true;

	for (struct k_thread *thread = waiting_threads; thread; thread = thread->next)
		all &= k_thread_has_vacated(thread, true);
	for (struct k_thread *thread = ready_threads; thread; thread = thread->next)
		all &= k_thread_has_vacated(thread, true);
	for (struct k_cpu *cpu = k_cpus; cpu < k_cpus + k_machine.cpu_count; cpu++) {
		if (cpu->current && !k_thread_has_vacated(cpu->current, false)) {
			all = false;
			if (!cpu->should_reschedule)
				ask_to_reschedule(cpu);
		}
	}
	k_spin_unlock(&sched_lock, irq);
	return all;
}
#endif

void k_set_time_slice(uint64_t ns)
{
	uintptr_t irq = k_spin_lock(&sched_lock);

	slice_ticks = k_ticks_of_ns(ns);
	k_spin_unlock(&sched_lock, irq);
}

bool k_can_block(void)
{
	uintptr_t irq = k_arch_irq_save();

	k_arch_irq_restore(irq);
	return k_arch_irq_was_enabled(irq);
}

void k_sched_add_cpu(void)
{
	struct k_cpu *cpu = k_this_cpu();
	uintptr_t irq = k_spin_lock(&sched_lock);

	if (!slice_ticks)
		slice_ticks = k_ticks_of_ns(DEFAULT_SLICE_NS);
	cpu->idle.trace = &cpu->trace.first_thread;
	cpu->idle.reent = _impure_ptr;
	cpu->current = &cpu->idle;
	k_arch_set_tls(cpu->idle.tls);
	k_timer_set(K_FOREVER);
	k_spin_unlock(&sched_lock, irq);
}

void k_idle(void)
{
	char name[] = "idle/0";

	name[sizeof(name) - 2] += (char)k_this_cpu()->index;
	cw_thread_rename(k_this_cpu()->idle.trace, name);

	for (;;) {
		if (__atomic_load_n(&k_this_cpu()->should_reschedule, __ATOMIC_RELAXED)) {
			cw_trace_irqs_off();
			k_reschedule();
			cw_trace_irqs_on();
		} else {
			k_arch_sleep();
		}
		k_arch_irq_enable();
		k_arch_irq_save();
	}
}
