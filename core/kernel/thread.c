/* thread.c: the life of a C11 thread. All that it owns lies at the top of its stack. */
#include <stdlib.h>
#include <string.h>

#include "internal.h"

#define STACK_ALIGNMENT 16

struct thread {
	struct k_thread scheduled; /* first: thrd_t points here */
	void *stack;
	thrd_start_t function;
	void *argument;
	int result;
	uint32_t buried;
	uint32_t references; /* its own, and that of whoever may join it */
	struct _reent reent;
	struct cw_thread trace;
	struct cw_frame frames[K_SHADOW_DEPTH + 1];
};

/* From the linker script. */
extern const struct {
	const char *image;
	size_t image_size;
	size_t size;
	size_t alignment;
} k_tls_layout;

static unsigned living_threads;

static size_t align_up(size_t size, size_t alignment)
{
	return alignment ? (size + alignment - 1) / alignment * alignment : size;
}

static size_t tls_room(void)
{
	return align_up(K_TLS_HEADER + k_tls_layout.size + 3 * k_tls_layout.alignment + 8, 64);
}

/* Lays the thread-local variables out in tls_room() bytes, and returns the thread pointer. */
static void *fill_tls(char *room)
{
	size_t alignment = k_tls_layout.alignment;
	char *variables = (char *)align_up((uintptr_t)room, alignment);
	char *pointer = variables;

	if (K_TLS_BELOW) {
		pointer += align_up(k_tls_layout.size, alignment);
		memcpy(pointer, &pointer, sizeof(char *));
	} else {
		variables += align_up(K_TLS_HEADER, alignment);
	}
	memset(variables, 0, k_tls_layout.size);
	memcpy(variables, k_tls_layout.image, k_tls_layout.image_size);
	return pointer;
}

void *k_tls_for_idle(void)
{
	char *room = k_memory_take(align_up(tls_room(), K_PAGE_SIZE));

	if (!room)
		k_panic("no memory for thread-local variables");
	return fill_tls(room);
}

int k_thread_create(thrd_t *created, const char *name, thrd_start_t function, void *argument)
{
	char *stack = k_stack_take();
	struct thread *thread;
	char *tls;

	if (!stack)
		return thrd_nomem;
	thread = (struct thread *)(stack + K_STACK_SIZE) - 1;
	tls = (char *)(((uintptr_t)thread - tls_room()) & -(uintptr_t)STACK_ALIGNMENT);

	memset(thread, 0, offsetof(struct thread, reent));
	thread->stack = stack;
	thread->function = function;
	thread->argument = argument;
	thread->references = 2;
	_REENT_INIT_PTR(&thread->reent);
	cw_thread_add(&thread->trace, name, thread->frames, K_COUNT(thread->frames));
	if (CW_MAXSTACK)
		cw_thread_set_stack(&thread->trace, stack, (size_t)(tls - stack));

	thread->scheduled.trace = &thread->trace;
	thread->scheduled.reent = &thread->reent;
	thread->scheduled.tls = fill_tls(tls);
	thread->scheduled.entry = (uintptr_t)function;
	thread->scheduled.stack_top = (uintptr_t)tls;
	thread->scheduled.sp = k_arch_new_stack((uintptr_t)tls);

	*created = &thread->scheduled;
	__atomic_fetch_add(&living_threads, 1, __ATOMIC_RELAXED);
	k_sched_start(&thread->scheduled);
	return thrd_success;
}

/* Its life does not keep the program running. */
bool k_daemon_create(const char *name, thrd_start_t function)
{
	thrd_t thread;

	if (k_thread_create(&thread, name, function, NULL) != thrd_success)
		return false;
	__atomic_fetch_sub(&living_threads, 1, __ATOMIC_RELAXED);
	return true;
}

int thrd_create(thrd_t *thread, thrd_start_t function, void *argument)
{
	size_t offset;

	return k_thread_create(thread, cw_symbol((uintptr_t)function, &offset) ?: "thread",
			       function, argument);
}

void k_thread_begin(void)
{
	struct thread *self;

	k_sched_began();
	self = (struct thread *)thrd_current();
	thrd_exit(self->function(self->argument));
}

void thrd_exit(int result)
{
	struct thread *self = (struct thread *)thrd_current();

	self->result = result;
	k_tss_destroy_all();
	if (__atomic_sub_fetch(&living_threads, 1, __ATOMIC_RELAXED) == 0)
		exit(EXIT_SUCCESS);
	/* Freeing needs errno, which must not lie in what is being freed. */
	self->scheduled.reent = _impure_ptr;
	_reclaim_reent(&self->reent);
	k_sched_end();
}

static void drop_reference(struct thread *thread)
{
	/* Pairs with the other owner's call, so that the stack is reused after both are done. */
	if (__atomic_sub_fetch(&thread->references, 1, __ATOMIC_ACQ_REL) == 0)
		k_stack_give_back(thread->stack);
}

/* Runs on the next thread, once nothing uses the ended one's stack. */
void k_thread_bury(struct k_thread *ended)
{
	struct thread *thread = (struct thread *)ended;

	cw_thread_remove(&thread->trace);
	/* Pairs with the acquire in thrd_join(). */
	__atomic_store_n(&thread->buried, 1, __ATOMIC_RELEASE);
	k_wake(&thread->buried, 1);
	drop_reference(thread);
}

int thrd_join(thrd_t joined, int *result)
{
	struct thread *thread = (struct thread *)joined;

	if (joined == thrd_current())
		return thrd_error;
	/* Pairs with the release in k_thread_bury(). */
	while (!__atomic_load_n(&thread->buried, __ATOMIC_ACQUIRE))
		k_wait(&thread->buried, 0, K_FOREVER, "thread");
	if (result)
		*result = thread->result;
	drop_reference(thread);
	return thrd_success;
}

int thrd_detach(thrd_t thread)
{
	drop_reference((struct thread *)thread);
	return thrd_success;
}

/* No site: nearly every libc function asks, and a trace would be full of it. */
CW_NOTRACE thrd_t thrd_current(void)
{
	uintptr_t irq = k_arch_irq_save();
	thrd_t self = k_this_cpu()->current;

	k_arch_irq_restore(irq);
	return self;
}

int thrd_equal(thrd_t a, thrd_t b)
{
	return a == b;
}

void thrd_yield(void)
{
	k_reschedule();
	/* Or an emulator may run the other CPUs only while this one holds the scheduler's lock. */
	k_arch_relax();
}

void k_thread_name(const char *name)
{
	cw_thread_rename(thrd_current()->trace, name);
}
