/* init.c: a Linux guest's first process. It measures ftrace, then runs /peers if it is there. */
#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/reboot.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <termios.h>
#include <unistd.h>

#include "timing.h"

#define LINE_SIZE 256

#ifdef __x86_64__
#define PAST_THE_SITE "5"
#else
#define PAST_THE_SITE "12"
#endif

static void flush(void)
{
	fflush(stdout);
	/* Or the console's interrupts would count in the next figure. */
	tcdrain(STDOUT_FILENO);
}

static _Noreturn void finish(void)
{
	flush();
	reboot(RB_AUTOBOOT); /* which ends QEMU */
	_exit(EXIT_FAILURE);
}

static void require(bool condition, const char *what)
{
	if (!condition) {
		printf("failed: %s (%s)\n", what, strerror(errno));
		finish();
	}
}

static void print_figure(const char *key, double value)
{
	printf("figure %s %.1f\n", key, value);
	flush();
}

static void set(const char *path, const char *text)
{
	int file = open(path, O_WRONLY | O_TRUNC);

	require(file >= 0 && (!*text || write(file, text, strlen(text)) >= 0), path);
	close(file);
}

static long count_lines(const char *path)
{
	FILE *file = fopen(path, "r");
	long lines = 0;

	require(file, path);
	for (int byte; (byte = getc(file)) != EOF;)
		lines += byte == '\n';
	fclose(file);
	return lines;
}

static long buffer_count(const char *label)
{
	FILE *file = fopen("per_cpu/cpu0/stats", "r");
	char line[LINE_SIZE];
	long count = 0;

	require(file, "per_cpu/cpu0/stats");
	while (fgets(line, sizeof(line), file)) {
		if (!strncmp(line, label, strlen(label)))
			count = strtol(line + strlen(label), NULL, 10);
	}
	fclose(file);
	return count;
}

static void system_call(void)
{
	syscall(SYS_getppid);
}

static double cost_of_recording(const char *tracer, long events_per_call)
{
	double cost;

	set("current_tracer", tracer);
	set("trace", "");
	set("tracing_on", events_per_call ? "1" : "0");
	cost = median_cost(system_call);
	set("tracing_on", "0");
	require(buffer_count("entries:") + buffer_count("overrun:") == CALLS * events_per_call,
		"ftrace did not record every call");
	return cost;
}

/* Time on the CPU, as it also sleeps through grace periods. */
static double cost_of_enabling(void)
{
	double start;

	set("current_tracer", "nop");
	start = nanoseconds(CLOCK_THREAD_CPUTIME_ID);
	set("current_tracer", "function");
	return nanoseconds(CLOCK_THREAD_CPUTIME_ID) - start;
}

static void measure_ftrace(void)
{
	long sites = count_lines("available_filter_functions");
	double untraced;

	set("tracing_on", "0");
	set("trace_clock", "local");
	set("buffer_size_kb", "64");
	print_figure("sites", (double)sites);
	print_figure("enable-all", cost_of_enabling() / (double)sites);

	set("current_tracer", "nop");
	set("set_ftrace_filter", TRACED_CALL);
	print_figure("enable-one", cost_of_enabling());

	untraced = cost_of_recording("nop", 0);
	print_figure("callback", cost_of_recording("function", 0) - untraced);
	print_figure("function", cost_of_recording("function", 1) - untraced);
	print_figure("graph", cost_of_recording("function_graph", 2) - untraced);
	set("buffer_size_kb", "32768");
	cost_of_recording("function_graph", 2);
	print_figure("buffer", (double)buffer_count("bytes:") / CALLS);
	set("current_tracer", "nop");
}

/* Not every kernel of Debian's has it. */
static void measure_stack_tracer(void)
{
	static const char enabled[] = "/proc/sys/kernel/stack_tracer_enabled";
	double untraced = median_cost(system_call);

	if (access(enabled, W_OK))
		return;
	set("stack_trace_filter", TRACED_CALL);
	set(enabled, "1");
	print_figure("maxstack", median_cost(system_call) - untraced);
	require(count_lines("stack_trace") > 2, "the stack tracer saw nothing");
	set(enabled, "0");
}

/* Past the function's entry, or ftrace would stand in for the breakpoint. */
static void measure_kprobe(void)
{
	double untraced;

	set("buffer_size_kb", "64");
	untraced = cost_of_recording("nop", 0);
	set("kprobe_events", "p:hit " TRACED_CALL "+" PAST_THE_SITE);
	set("events/kprobes/hit/enable", "1");
	/* Where it can, a worker turns the breakpoint into a jump a little later. */
	sleep(1);
	print_figure("probe", cost_of_recording("nop", 1) - untraced);
	set("events/kprobes/hit/enable", "0");
}

int main(void)
{
	struct utsname names;

	require(!mount("proc", "/proc", "proc", 0, NULL) &&
			!mount("tracefs", "/tracing", "tracefs", 0, NULL) && !chdir("/tracing"),
		"mount");
	uname(&names);
	printf("kernel %s\n", names.release);
	measure_ftrace();
	measure_stack_tracer();
	measure_kprobe();

	if (!access("/peers", X_OK)) {
		require(!mount("devtmpfs", "/dev", "devtmpfs", 0, NULL) && !chdir("/"), "mount");
		require(!system("/peers"), "/peers"); /* NOLINT(cert-env33-c) */
	}
	puts("finished");
	finish();
}
