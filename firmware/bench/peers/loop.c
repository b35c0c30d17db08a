/*
 * loop.c: a Linux program that times calls of subject(), on one thread or two.
 * Usage: loop THREADS [COMMAND]. A command is for the build that has callwake in it.
 */
#include <err.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "timing.h"

#ifdef WITH_CALLWAKE
#include "process.h"
#endif

#define BUFFER_SIZE (1 << 20) /* wraps several times */

double outer(double (*measure)(void (*function)(void)));

static pthread_barrier_t both_ready;
static double second_cost;

static void *run_second(void *unused)
{
#ifdef WITH_CALLWAKE
	process_join(1);
#endif
	pthread_barrier_wait(&both_ready);
	second_cost = outer(median_cost);
#ifdef WITH_CALLWAKE
	process_leave();
#endif
	return unused;
}

static double cost_on_two(void)
{
	pthread_t second;
	double cost;

	pthread_barrier_init(&both_ready, NULL, 2);
	if (pthread_create(&second, NULL, run_second, NULL))
		errx(EXIT_FAILURE, "cannot start a thread");
	pthread_barrier_wait(&both_ready);
	cost = outer(median_cost);
	pthread_join(second, NULL);
	return (cost + second_cost) / 2;
}

int main(int count, char **arguments)
{
	bool on_two = count > 1 && !strcmp(arguments[1], "2");

#ifdef WITH_CALLWAKE
	process_start(BUFFER_SIZE);
	process_command(count > 2 ? arguments[2] : "off");
#endif
	printf("figure cost %.2f\n", on_two ? cost_on_two() : outer(median_cost));
	printf("figure calls %ld\n", on_two ? 2 * CALLS : CALLS);
#ifdef WITH_CALLWAKE
	printf("figure events %lu\n", process_events());
#endif
	return EXIT_SUCCESS;
}
