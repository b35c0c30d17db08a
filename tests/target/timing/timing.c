/* timing.c: stretches and waits of known lengths. The console's first line chooses the scene. */
#include "check.h"

#define US 1000ull

static mtx_t lock;
static cnd_t condition;
static atomic_bool is_waiting;
static atomic_uint ticks;

K_INLINE void spin_for(uint64_t ns)
{
	uint64_t until = k_time_ns() + ns;

	while (k_time_ns() < until)
		continue;
}

SUBJECT static void work_for(uint64_t ns)
{
	spin_for(ns);
}

SUBJECT static void tiny(void)
{
	OPAQUE(0);
}

SUBJECT static uintptr_t take_mask(void)
{
	return (uintptr_t)OPAQUE((long)k_irq_save());
}

SUBJECT static void drop_mask(uintptr_t irq)
{
	k_irq_restore(irq);
	OPAQUE(0);
}

/* The inner mask must neither begin the stretch again, nor end it. */
SUBJECT static void hold_mask(uint64_t ns)
{
	uintptr_t irq = take_mask();

	work_for(ns / 2);
	k_irq_restore(k_irq_save());
	work_for(ns / 2);
	drop_mask(irq);
	OPAQUE(0);
}

static void mask_then_run_on(void)
{
	hold_mask(300 * US);
	hold_mask(900 * US);
	hold_mask(600 * US);
	for (int i = 0; i < 20000; i++)
		tiny();
	thrd_sleep(&(struct timespec){ .tv_nsec = 20000 * US }, NULL);
}

static void mask_many_calls(void)
{
	uintptr_t irq = take_mask();
	uint64_t start = k_time_ns();

	for (int i = 0; i < 20000; i++)
		tiny();
	start = k_time_ns() - start;
	drop_mask(irq);
	printf("took: %lu\n", start);
}

static void slow_tick(uintptr_t pc)
{
	(void)pc;
	work_for(++ticks == 5 ? 700 * US : 100 * US);
}

static void run_slow_handlers(void)
{
	k_set_time_slice(2000 * US);
	thrd_yield();
	k_on_timer(slow_tick);
	SPIN_UNTIL(ticks == 10);
	k_on_timer(NULL);
}

static int hold_on_second_cpu(void *unused)
{
	(void)unused;
	run_on(1);
	hold_mask(200000 * US);
	return 0;
}

static int sleeper(void *unused)
{
	(void)unused;
	mtx_lock(&lock);
	is_waiting = true;
	cnd_wait(&condition, &lock);
	mtx_unlock(&lock);
	return 0;
}

static int hog(void *unused)
{
	(void)unused;
	k_thread_priority(1);
	work_for(1000 * US);
	return 0;
}

/* The sleeper waits 5 ms for its condition, and then 2 ms for main and 1 ms for the hog. */
static void wake_late(void)
{
	thrd_t waiter;
	thrd_t other;

	k_set_time_slice(100000 * US);
	waiter = start(sleeper, NULL);
	YIELD_UNTIL(is_waiting);
	work_for(5000 * US);
	other = start(hog, NULL);
	cnd_signal(&condition);
	work_for(2000 * US);
	finish(other);
	finish(waiter);
	for (int i = 0; i < 20000; i++)
		tiny();
}

int main(void)
{
	const char *scene = read_mode();

	mtx_init(&lock, mtx_plain);
	cnd_init(&condition);
	run_on(0);
	COMMAND("clear");
	if (!strcmp(scene, "mask")) {
		mask_then_run_on();
	} else if (!strcmp(scene, "many")) {
		mask_many_calls();
	} else if (!strcmp(scene, "handler")) {
		run_slow_handlers();
	} else if (!strcmp(scene, "second")) {
		finish(start(hold_on_second_cpu, NULL));
	} else if (!strcmp(scene, "wake")) {
		wake_late();
	} else if (!strcmp(scene, "commands")) {
		/* The port masks to start the stream's thread. */
		COMMAND("stream on");
	} else if (!strcmp(scene, "off")) {
		hold_mask(300 * US);
		COMMAND("off");
		hold_mask(900 * US);
		COMMAND("status");
	}
	return 0;
}
