/* vacate.c: a module is unloaded if, and only if, no thread is inside. Run it with --icount. */
#include "vacate.h"

#define STALE_WORDS 32
#define SLICE_NS    3001 /* so that interrupts land all over each loop */

extern const char module_start[], module_end[];

long (*lodger_loop)(void (*step)(void));
thrd_start_t lodger_thread;
atomic_bool may_leave;

static atomic_bool arrived;
static mtx_t gate;
static uintptr_t address_in_module;
static volatile uintptr_t *unused_locals;

SUBJECT void leaf(void)
{
	arrived = true;
}

SUBJECT void sleep_at_gate(void)
{
	arrived = true;
	mtx_lock(&gate);
	mtx_unlock(&gate);
}

static void stand_still(void)
{
	arrived = true;
	k_thread_pin(thrd_current(), 0);
}

/* Most architectures do this in libgcc, which uses the frame pointer as any other register. */
SUBJECT static void use_libgcc(void)
{
	static volatile long double value = 1.5L;

	arrived = true;
	value = value * 1.0001L / 1.0001L + 0.25L;
}

static int stay_inside(void *step)
{
	return (int)OPAQUE(lodger_loop((void (*)(void))step));
}

SUBJECT static int stay_outside(void *step)
{
	while (!may_leave)
		((void (*)(void))step)();
	return 0;
}

SUBJECT static void note_caller(void)
{
	address_in_module =
		cw_real_return((uintptr_t)__builtin_return_address(0),
			       (uintptr_t)__builtin_frame_address(0) + CW_FRAME_RECORD_OFFSET);
}

static int stay_outside_with_locals(void *step)
{
	volatile uintptr_t locals[STALE_WORDS];

	unused_locals = locals;
	stay_outside(step);
	unused_locals = NULL;
	return 0;
}

static void load(void)
{
	CHECK_EQUAL(k_module_load(module_start, (size_t)(module_end - module_start)), 0);
	may_leave = true;
	lodger_loop(note_caller);
	may_leave = false;
	arrived = false;
}

static void try_to_unload(const char *what, thrd_t thread)
{
	int error = k_module_unload("lodger");

	printf("%s: %s\n", what, error ? cw_last_error() : "unloaded");
	k_thread_pin(thread, K_ALL_CPUS);
	may_leave = true;
	mtx_unlock(&gate);
	CHECK_EQUAL(finish(thread), 0);
	if (error)
		CHECK_EQUAL(k_module_unload("lodger"), 0);
}

static thrd_t prepare(thrd_start_t function, void (*step)(void))
{
	thrd_t thread;

	load();
	mtx_lock(&gate);
	thread = start(function, (void *)step);
	YIELD_UNTIL(arrived);
	return thread;
}

static void try_with(const char *what, thrd_start_t function, void (*step)(void))
{
	try_to_unload(what, prepare(function, step));
}

/* An unused local holds whatever earlier calls left there. */
static void try_with_stale_words(const char *what, void (*step)(void))
{
	thrd_t thread = prepare(stay_outside_with_locals, step);

	for (size_t i = 0; i < STALE_WORDS; i++)
		unused_locals[i] = address_in_module;
	try_to_unload(what, thread);
}

static void try_with_new_thread(void)
{
	uintptr_t irq;
	thrd_t thread;

	load();
	mtx_lock(&gate);
	irq = k_irq_save();
	thread = start(lodger_thread, NULL);
	k_thread_pin(thread, 0);
	k_irq_restore(irq);
	try_to_unload("inside, not yet started", thread);
}

int main(void)
{
	mtx_init(&gate, mtx_plain);
	COMMAND("patch timeout 4");
	k_set_time_slice(SLICE_NS);

	try_with("outside, calling", stay_outside, leaf);
	try_with("outside, in libgcc", stay_outside, use_libgcc);
	try_with_stale_words("outside, calling over stale words", leaf);
	try_with_stale_words("outside, asleep over stale words", sleep_at_gate);
	try_with("outside, on no CPU", stay_outside, stand_still);

	try_with("inside, calling", stay_inside, leaf);
	try_with("inside, asleep without a frame", stay_inside, frameless_sleep);
	try_with("inside, calling without a frame", stay_inside, frameless_call);
	try_with("inside, in libgcc", stay_inside, use_libgcc);
	try_with_new_thread();
	return 0;
}
