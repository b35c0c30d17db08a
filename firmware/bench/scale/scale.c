/* scale.c: what booting, enabling and a call cost among many functions. */
#include <callwake/port.h>

#include "bench.h"

#define CALLS 100000

int __real_cw_start(const struct cw_port *port);
int __wrap_cw_start(const struct cw_port *port);
void f500(void);

static double boot;

CW_NOTRACE int __wrap_cw_start(const struct cw_port *port)
{
	uint64_t start = k_clock();
	int error = __real_cw_start(port);

	boot = instructions_since(start);
	return error;
}

static double cost_of_command(const char *line)
{
	uint64_t start = k_clock();

	command(line);
	return instructions_since(start);
}

CW_NOTRACE static double cost_of_call(void)
{
	uint64_t start = k_clock();

	for (unsigned i = 0; i < CALLS; i++)
		f500();
	return instructions_since(start) / CALLS;
}

int main(void)
{
	double sites = (double)status_now().functions;
	double idle;
	double first;
	double one;
	double all;

	command("patch qemu-rewrite off");
	k_irq_save();
	idle = cost_of_call();
	print_figure("sites", sites);
	print_figure("boot", boot / sites);

	first = cost_of_command("graph f500");
	command("off");
	one = cost_of_command("graph f500");
	print_figure("enable-one", one);
	print_figure("calibrate", first - one);
	print_figure("call", cost_of_call() - idle);
	require(status_now().events.made == 2ul * CALLS, "the events were not recorded");
	command("off");

	all = cost_of_command("graph *");
	require(status_now().traced == status_now().functions, "not every function is traced");
	print_figure("enable-all", all / sites);
	print_figure("disable-all", cost_of_command("off") / sites);
	return EXIT_SUCCESS;
}
