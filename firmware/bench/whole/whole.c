/* whole.c: the instructions that the demo's scripts take, untraced and under each recorder. */
#include <string.h>

#include "bench.h"
#include "javascript.h"
#include "scripts.h"

#define ROUNDS	    20
#define RESULT_SIZE 96

static char expected[SCRIPTS][RESULT_SIZE];

static double cost_of_scripts(void)
{
	struct duk_hthread *engine = js_create();
	char result[RESULT_SIZE];
	uint64_t start = k_clock();
	double instructions;

	for (size_t i = 0; i < ROUNDS * SCRIPTS; i++) {
		js_evaluate(engine, scripts[i % SCRIPTS].source, result, sizeof(result));
		require(!strcmp(result, expected[i % SCRIPTS]), "a script's result has changed");
	}
	instructions = instructions_since(start);
	js_destroy(engine);
	return instructions;
}

static void print_recorder(const char *key, const char *commands)
{
	command(commands);
	print_figure(key, cost_of_scripts());
	command("off");
	require(status_now().has_trace, "nothing was recorded");
	command("clear");
}

static void print_budget(void)
{
	command("profile *");
	cost_of_scripts();
	command("graph * --budget 5%");
	print_figure("traced", (double)status_now().traced);
	print_figure("budget", cost_of_scripts());
	command("off");
}

int main(void)
{
	struct duk_hthread *engine = js_create();
	size_t sites = status_now().functions;

	for (size_t i = 0; i < SCRIPTS; i++)
		js_evaluate(engine, scripts[i].source, expected[i], RESULT_SIZE);
	js_destroy(engine);

	command("patch qemu-rewrite off");
	print_figure("sites", (double)sites);
	print_figure("off", cost_of_scripts());
	if (sites) {
		print_recorder("function", "function *");
		print_recorder("graph", "graph *");
		print_recorder("profile", "profile *");
		print_budget();
	}
	return EXIT_SUCCESS;
}
