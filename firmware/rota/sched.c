/* sched.c: a preemptive scheduler for several CPUs. callwake needs the lines that are marked. */
#include "sched.h"

#define PATIENCE_TICKS (20 * TICK_HZ)
#define NOWHERE	       (~0u)

struct thread {
	struct frame *frame;
	void (*body)(void);
	unsigned wanted_cpu; /* written by the thread itself */
	unsigned running_on; /* written by the CPU that runs it */
	unsigned ready_on;   /* that CPU alone may take it; NOWHERE while it is taken */

	struct cw_thread trace;			  /* callwake */
	struct cw_frame frames[TRACED_DEPTH + 1]; /* callwake */
	_Alignas(16) char stack[STACK_SIZE];
};

/* At the bottom of each CPU's area. Only that CPU uses it. */
struct cpu {
	struct cw_cpu trace; /* callwake: first, for CW_LOAD_CPU */
	unsigned id;
	unsigned ticks;
	unsigned turn;
	struct thread *current; /* NULL: the background thread */
	struct thread *leaving;
	struct frame *background;
	struct cw_thread *background_trace; /* callwake */
};

_Static_assert(sizeof(struct cpu) <= CPU_STATE_SIZE, "_start clears too little");

static struct thread threads[MAX_THREADS];
static unsigned thread_count;

static struct thread *take_next(struct cpu *cpu)
{
	/* Pairs with the release in sched_spawn(). */
	unsigned count = __atomic_load_n(&thread_count, __ATOMIC_ACQUIRE);

	for (unsigned i = 0; i < count; i++) {
		struct thread *thread = &threads[++cpu->turn % count];

		/* Pairs with the release in sched_finish_switch(). */
		if (__atomic_load_n(&thread->ready_on, __ATOMIC_ACQUIRE) == cpu->id) {
			__atomic_store_n(&thread->ready_on, NOWHERE, __ATOMIC_RELAXED);
			__atomic_store_n(&thread->running_on, cpu->id, __ATOMIC_RELAXED);
			return thread;
		}
	}
	return NULL;
}

static struct frame *reschedule(struct cpu *cpu, struct frame *frame)
{
	struct thread *next = take_next(cpu);

	*(cpu->current ? &cpu->current->frame : &cpu->background) = frame;
	cpu->leaving = cpu->current;
	cpu->current = next;
	cw_thread_switch(next ? &next->trace : cpu->background_trace); /* callwake */
	return next ? next->frame : cpu->background;
}

struct frame *sched_interrupt(struct frame *frame)
{
	struct cpu *cpu = machine_cpu_area();
	enum interrupt interrupt = machine_take_interrupt();

	cw_trace_irq_enter(interrupt); /* callwake */
	if (interrupt == INTERRUPT_IPI)
		cw_ipi(); /* callwake */
	if (interrupt == INTERRUPT_TICK)
		__atomic_store_n(&cpu->ticks, cpu->ticks + 1, __ATOMIC_RELAXED);
	cw_trace_irq_exit(interrupt); /* callwake */

	return interrupt == INTERRUPT_TICK ? reschedule(cpu, frame) : frame;
}

/* Only now may another CPU have the old thread: the returns on the way here used its stacks. */
void sched_finish_switch(void)
{
	struct cpu *cpu = machine_cpu_area();
	struct thread *left = cpu->leaving;

	cpu->leaving = NULL;
	/* Pairs with the acquire in take_next(). */
	if (left)
		__atomic_store_n(&left->ready_on, left->wanted_cpu, __ATOMIC_RELEASE);
}

void sched_join(unsigned id)
{
	struct cpu *cpu = machine_cpu_area();

	cpu->id = id;
	cpu->background_trace = cw_current_thread(); /* callwake */
	machine_enable_interrupts();
}

/* By its stack, since a thread may change CPUs between any two instructions. */
static struct thread *this_thread(void)
{
	return &threads[((uintptr_t)__builtin_frame_address(0) - (uintptr_t)threads - 1) /
			sizeof(*threads)];
}

void sched_move_to(unsigned cpu)
{
	struct thread *self = this_thread();

	__atomic_store_n(&self->wanted_cpu, cpu, __ATOMIC_RELAXED);
	while (__atomic_load_n(&self->running_on, __ATOMIC_RELAXED) != cpu)
		machine_wait_for_interrupt();
}

/* A thread ends by asking for a CPU that does not exist. */
static void run_thread(void)
{
	this_thread()->body();
	sched_move_to(NOWHERE);
}

void sched_spawn(const char *name, void (*body)(void), unsigned cpu)
{
	struct thread *thread = &threads[thread_count];

	thread->frame = machine_first_frame(thread->stack + STACK_SIZE, run_thread);
	thread->body = body;
	thread->wanted_cpu = cpu;
	thread->ready_on = cpu;
	cw_thread_add(&thread->trace, name, thread->frames, TRACED_DEPTH + 1); /* callwake */
	/* Pairs with the acquire in take_next(). */
	__atomic_store_n(&thread_count, thread_count + 1, __ATOMIC_RELEASE);
}

bool sched_await(const unsigned *count, unsigned wanted)
{
	struct cpu *cpu = machine_cpu_area();
	unsigned began = __atomic_load_n(&cpu->ticks, __ATOMIC_RELAXED);

	/* Pairs with the release by which the count is raised. */
	while (__atomic_load_n(count, __ATOMIC_ACQUIRE) < wanted) {
		if (__atomic_load_n(&cpu->ticks, __ATOMIC_RELAXED) - began > PATIENCE_TICKS)
			return false;
		machine_wait_for_interrupt();
	}
	return true;
}
