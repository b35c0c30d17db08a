/* inversion.c: an urgent thread that is late. docs/how-to/priority-inversion.md finds out why. */
#include <stdatomic.h>
#include <stdio.h>
#include <threads.h>

#include <callwake/kernel.h>

#define STEP __attribute__((noinline))

#define MS 1000000l

enum {
	LOW = 1,
	MIDDLE,
	HIGH
};

static mtx_t bus_lock;
static atomic_bool is_done;

STEP static void sleep_for(long ns)
{
	thrd_sleep(&(struct timespec){ .tv_nsec = ns }, NULL);
}

/* The planted fault: it holds the bus while it waits, and nothing lends it a waiter's priority. */
STEP static void read_sensor(void)
{
	mtx_lock(&bus_lock);
	sleep_for(MS / 2);
	mtx_unlock(&bus_lock);
}

STEP static void compress_log(void)
{
	uint64_t until = k_time_ns() + 9 * MS;

	while (k_time_ns() < until)
		continue;
}

static int sensor(void *unused)
{
	(void)unused;
	k_thread_priority(LOW);
	while (!is_done)
		read_sensor();
	return 0;
}

static int compressor(void *unused)
{
	(void)unused;
	k_thread_priority(MIDDLE);
	sleep_for(MS / 4);
	compress_log();
	return 0;
}

static int control(void *unused)
{
	thrd_t helper;

	(void)unused;
	k_thread_priority(HIGH);
	for (int i = 0; i < 40; i++) {
		sleep_for(MS);
		mtx_lock(&bus_lock);
		mtx_unlock(&bus_lock);
		if (i == 20 && thrd_create(&helper, compressor, NULL) == thrd_success)
			thrd_detach(helper);
	}
	is_done = true;
	return 0;
}

int main(void)
{
	thrd_start_t functions[] = { control, sensor };
	thrd_t threads[2];

	mtx_init(&bus_lock, mtx_plain);
	for (int i = 0; i < 2; i++) {
		if (thrd_create(&threads[i], functions[i], NULL) != thrd_success)
			return 1;
	}
	for (int i = 0; i < 2; i++)
		thrd_join(threads[i], NULL);
	puts("done");
	return 0;
}
