/* demo.c: runs JavaScript on every CPU, patches it while it runs, and then traces it. */
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <threads.h>

#include <callwake.h>
#include <callwake/kernel.h>

#include "javascript.h"
#include "scripts.h"

#define TRACED_ROUNDS 2
#define RESULT_SIZE   96
#define WORKERS	      SCRIPTS

static struct worker {
	const struct script *script;
	char untraced[RESULT_SIZE];
	unsigned wrong_results;
	thrd_t thread;
} workers[WORKERS];

static atomic_bool patched;
static mtx_t lock;
static cnd_t progress;
static size_t workers_running;
static size_t workers_ready;
static size_t recording;
static size_t workers_done;

static void announce(size_t *count)
{
	mtx_lock(&lock);
	++*count;
	cnd_broadcast(&progress);
	mtx_unlock(&lock);
}

static void wait_for(const size_t *count, size_t wanted)
{
	mtx_lock(&lock);
	while (*count < wanted)
		cnd_wait(&progress, &lock);
	mtx_unlock(&lock);
}

static void run_round(struct worker *worker, struct duk_hthread *engine)
{
	char result[RESULT_SIZE];

	js_evaluate(engine, worker->script->source, result, sizeof(result));
	worker->wrong_results += strcmp(result, worker->untraced) != 0;
}

static int run_worker(void *argument)
{
	struct worker *worker = argument;
	struct duk_hthread *engine = js_create();

	k_thread_name(worker->script->name);
	js_evaluate(engine, worker->script->source, worker->untraced, sizeof(worker->untraced));
	announce(&workers_running);

	while (!atomic_load(&patched))
		run_round(worker, engine);
	announce(&workers_ready);

	wait_for(&recording, 1);
	for (unsigned i = 0; i < TRACED_ROUNDS; i++)
		run_round(worker, engine);
	announce(&workers_done);
	return 0;
}

static void command(const char *line)
{
	printf("> %s\n", line);
	if (cw_command(line))
		exit(EXIT_FAILURE);
}

int main(void)
{
	unsigned wrong_results = 0;

	mtx_init(&lock, mtx_plain);
	cnd_init(&progress);
	command("buffer 4M");
	for (size_t i = 0; i < WORKERS; i++) {
		workers[i].script = &scripts[i];
		if (thrd_create(&workers[i].thread, run_worker, &workers[i]) != thrd_success)
			return EXIT_FAILURE;
	}

	/* The workers run for as long as patching takes, which could fill any buffer. */
	wait_for(&workers_running, WORKERS);
	command("pause");
	command("graph *");
	atomic_store(&patched, true);

	wait_for(&workers_ready, WORKERS);
	command("resume");
	announce(&recording);
	wait_for(&workers_done, WORKERS);
	command("off");

	for (size_t i = 0; i < WORKERS; i++) {
		thrd_join(workers[i].thread, NULL);
		printf("%-6s %s (%s)\n", scripts[i].name, workers[i].untraced,
		       workers[i].wrong_results ? "DIFFERENT when traced" : "the same when traced");
		wrong_results += workers[i].wrong_results;
	}
	command("dump");
	return wrong_results ? EXIT_FAILURE : EXIT_SUCCESS;
}
