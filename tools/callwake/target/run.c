/* run.c: boots an image in QEMU, and takes the verdict from the console. */
#include <errno.h>
#include <glib.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/array.h"
#include "base/clock.h"
#include "base/files.h"
#include "base/linux.h"
#include "base/message.h"
#include "base/options.h"
#include "image/sites.h"
#include "kernel/launch.h"
#include "target/verbs.h"

#define DEFAULT_CPUS	  4
#define DEFAULT_TIMEOUT_S 120
#define QUIT_GRACE_MS	  2000
#define END_OF_FILE	  '\x04'
#define BANNER		  "callwake: "

struct board {
	const char *name;
	const char *isa;
	unsigned max_cpus;
	const char *qemu;
};

#define BOARD(...) { __VA_ARGS__ },
static const struct board boards[] = {
#include "boards.inc"
};

struct run {
	unsigned cpus;
	bool icount;
	bool reboot;
	unsigned timeout_s;
	const char *commands;
	const char *log_path;
	FILE *log;

	pid_t qemu;
	int output;	/* QEMU's */
	int input;	/* QEMU's, or -1 when it has the terminal */
	char line[128]; /* the start of the console's current line */
	size_t line_length;
	bool in_mid_line; /* of the input */
	bool booted;
	bool panicked;
	bool exited; /* the last line was "exit: N" */
	int status;
};

/* A firmware without the kernel names no board, and gets its architecture's generic one. */
static const struct board *board_of(const struct image *image)
{
	struct bytes named = image_section(image, ".cw_board");
	char name[64];

	if (named.size)
		snprintf(name, sizeof(name), "%.*s", (int)named.size, (const char *)named.data);
	else
		snprintf(name, sizeof(name), "qemu-%s", image->isa->name);

	for (size_t i = 0; i < COUNT(boards); i++) {
		if (!strcmp(boards[i].name, name) && !strcmp(boards[i].isa, image->isa->name))
			return &boards[i];
	}
	die("%s is for a board that this callwake does not know", image->path);
}

static void tell_kernel(const struct image *image, unsigned cpus)
{
	struct bytes section = image_section(image, ".cw_board");
	struct k_launch *launch = (struct k_launch *)section.data;

	if (section.size == sizeof(*launch)) {
		launch->cpu_limit = (uint8_t)cpus;
		launch->emulated = true;
	}
}

/* `extra` ends with a NULL. */
static char **qemu_command(const struct run *run, const struct board *board,
			   const struct image *image, char **extra)
{
	char *copy = make_memory_file(image->file.data, image->file.size);
	g_autoptr(GStrvBuilder) command = g_strv_builder_new();
	g_autoptr(GString) ours = g_string_new(board->qemu);
	g_auto(GStrv) words = NULL;

	if (!copy)
		die("cannot copy %s: %s", image->path, strerror(errno));
	if (!g_string_replace(ours, "{image}", copy, 1))
		g_string_append_printf(ours, " -kernel %s", copy);
	g_free(copy);
	/* Where the board fixes the machine's size, the kernel leaves the extra CPUs asleep. */
	if (!strstr(board->qemu, " -smp "))
		g_string_append_printf(ours, " -smp %u", run->cpus);
	g_string_append(ours, " -nic none -display none -monitor none -serial stdio");
	if (!run->reboot)
		g_string_append(ours, " -no-reboot");
	if (run->icount)
		g_string_append(ours, " -icount shift=0,sleep=off");

	words = g_strsplit(ours->str, " ", -1);
	g_strv_builder_addv(command, (const char **)words);
	g_strv_builder_addv(command, (const char **)extra);
	return g_strv_builder_end(command);
}

static void start_qemu(struct run *run, char **command)
{
	int output[2];
	int input[2] = { STDIN_FILENO, -1 };

	/* Some of QEMU's UARTs drop what does not fit. */
	make_pipe(output, 1 << 20);
	if (!isatty(STDIN_FILENO))
		make_pipe(input, 0);
	run->qemu = fork();
	if (run->qemu < 0)
		die("cannot start QEMU: %s", strerror(errno));

	if (!run->qemu) {
		end_with_parent();
		dup2(input[0], STDIN_FILENO);
		dup2(output[1], STDOUT_FILENO);
		setenv("QEMU_AUDIO_DRV", "none", 0); /* some machines look for a sound card */
		execvp(command[0], command);
		warn("cannot run %s: %s", command[0], strerror(errno));
		_exit(STATUS_UNUSABLE);
	}

	close(output[1]);
	if (input[1] >= 0)
		close(input[0]);
	run->output = output[0];
	run->input = input[1];
	signal(SIGPIPE, SIG_IGN);
}

static void end_line(struct run *run)
{
	char *end;

	run->line[run->line_length] = '\0';
	run->booted |= !strncmp(run->line, BANNER, strlen(BANNER));
	run->panicked |= !strncmp(run->line, "panic: ", strlen("panic: "));
	if (run->line_length) {
		run->exited = !strncmp(run->line, "exit: ", strlen("exit: "));
		if (run->exited) {
			run->status = (int)strtol(run->line + strlen("exit: "), &end, 10);
			run->exited = !*end;
		}
	}
	run->line_length = 0;
}

static bool copy_console(struct run *run)
{
	char text[1 << 16];
	ssize_t length = read(run->output, text, sizeof(text));

	if (length <= 0)
		return false;
	for (ssize_t i = 0; i < length; i++) {
		if (text[i] == '\n')
			end_line(run);
		else if (text[i] != '\r' && run->line_length < sizeof(run->line) - 1)
			run->line[run->line_length++] = text[i];
	}

	if (run->log && (!fwrite(text, (size_t)length, 1, run->log) || fflush(run->log)))
		die("cannot write the log: %s", strerror(errno));
	/* QEMU makes the terminal non-blocking, and we share it. */
	for (ssize_t done = 0; done < length;) {
		struct pollfd ready = { STDOUT_FILENO, POLLOUT, 0 };
		ssize_t written = write(STDOUT_FILENO, text + done, (size_t)(length - done));

		if (written >= 0)
			done += written;
		else if (errno != EAGAIN || poll(&ready, 1, -1) < 0)
			die("cannot write the console: %s", strerror(errno));
	}
	return true;
}

static void copy_input(struct run *run)
{
	char text[PIPE_BUF];
	ssize_t length = read(STDIN_FILENO, text, sizeof(text));
	bool ended = length <= 0;

	/* As on a terminal, one Ctrl-D sends an unfinished line, and the next ends the input. */
	if (ended) {
		length = run->in_mid_line ? 2 : 1;
		memset(text, END_OF_FILE, (size_t)length);
	}
	run->in_mid_line = text[length - 1] != '\n' && text[length - 1] != '\r';
	if (write(run->input, text, (size_t)length) != length || ended) {
		close(run->input);
		run->input = -1;
	}
}

/* Returns false on a time-out. Piped input waits for the banner, as boot firmware eats it. */
static bool relay(struct run *run, int64_t timeout_ms)
{
	int64_t deadline = now_ms() + timeout_ms;
	bool input_fits = false;

	for (;;) {
		bool relaying = run->booted && run->input >= 0;
		int64_t left = timeout_ms ? deadline - now_ms() : INT_MAX;
		struct pollfd watched[] = {
			{ run->output, POLLIN, 0 },
			{ input_fits ? STDIN_FILENO : run->input, input_fits ? POLLIN : POLLOUT,
			  0 },
		};

		if (left <= 0)
			return false;
		if (poll(watched, relaying ? 2 : 1, (int)left) < 0 && errno != EINTR)
			die("cannot wait for QEMU: %s", strerror(errno));
		if (watched[0].revents && !copy_console(run))
			return true;
		if (watched[1].revents) {
			if (input_fits)
				copy_input(run);
			input_fits = !input_fits;
		}
	}
}

/* A process has only 8 bits of status, and a failure such as 256 must not turn into success. */
static int exit_status_for(int status)
{
	return status && !(status & 255) ? STATUS_CHECK_FAILED : status & 255;
}

/* Relays the console until QEMU ends, and returns the tool's exit status. */
static int await_verdict(struct run *run)
{
	bool in_time = relay(run, run->timeout_s * INT64_C(1000));
	int qemu_status;

	/* Asked politely, QEMU puts the terminal back as it was. */
	if (!in_time && (kill(run->qemu, SIGTERM) || !relay(run, QUIT_GRACE_MS)))
		kill(run->qemu, SIGKILL);
	waitpid(run->qemu, &qemu_status, 0);

	if (!in_time)
		warn("timed out after %u s; --timeout sets the limit%s", run->timeout_s,
		     run->icount && run->cpus > 1
			     ? ". With --icount, a CPU that spins can starve the others: try --cpus 1"
			     : "");
	else if (run->exited)
		return exit_status_for(run->status);
	else if (run->panicked)
		warn("the firmware panicked");
	else if (!run->booted && qemu_status)
		die("QEMU could not boot the image");
	else
		warn("the machine stopped or reset without an exit status");
	return STATUS_CHECK_FAILED;
}

static void parse_options(struct run *run, int argc, char **argv)
{
	static const struct option options[] = {
		{ "cpus", required_argument, NULL, 'n' },
		{ "icount", no_argument, NULL, 'i' },
		{ "reboot", no_argument, NULL, 'r' },
		{ "timeout", required_argument, NULL, 't' },
		{ "log", required_argument, NULL, 'l' },
		{ 0 },
	};

	for (int option; (option = next_option(argc, argv, "c:", options)) != -1;) {
		if (option == 'n')
			run->cpus = (unsigned)parse_number("--cpus", optarg, 1, 1024);
		else if (option == 'i')
			run->icount = true;
		else if (option == 'r')
			run->reboot = true;
		else if (option == 't')
			run->timeout_s =
				(unsigned)parse_number("--timeout", optarg, 0, INT_MAX / 1000);
		else if (option == 'c')
			run->commands = optarg;
		else
			run->log_path = optarg;
	}
}

static unsigned choose_cpus(const struct run *run, const struct board *board,
			    const struct image *image)
{
	bool starves = run->icount && image->inspector->icount_starves;

	if (run->cpus > board->max_cpus)
		die("%s has at most %u CPUs", board->name, board->max_cpus);
	if (run->cpus > 1 && starves)
		die("with --icount, QEMU lets a spinning CPU of %s starve the others; use --cpus 1",
		    board->name);
	if (run->cpus)
		return run->cpus;
	/* A firmware without the kernel may not expect more. */
	if (starves || !image_section(image, ".cw_board").size)
		return 1;
	return MIN(DEFAULT_CPUS, board->max_cpus);
}

int verb_run(int argc, char **argv)
{
	struct run run = { .timeout_s = DEFAULT_TIMEOUT_S };
	const struct board *board;
	struct image image;
	char **command;
	int ours = 0; /* how many arguments come before "--" */
	int status;

	while (ours < argc && strcmp(argv[ours], "--") != 0)
		ours++;
	parse_options(&run, ours, argv);
	image_open(&image, operands(ours, argv, 1)[0]);
	if (run.log_path)
		refuse_to_overwrite(run.log_path, image.path);
	if (run.commands)
		set_startup_commands(&image, run.commands);

	board = board_of(&image);
	run.cpus = choose_cpus(&run, board, &image);
	tell_kernel(&image, run.cpus);
	command = qemu_command(&run, board, &image, argv + MIN(ours + 1, argc));

	if (run.log_path && !(run.log = fopen(run.log_path, "we")))
		die("cannot write %s: %s", run.log_path, strerror(errno));

	start_qemu(&run, command);
	status = await_verdict(&run);
	if (run.log)
		fclose(run.log);
	g_strfreev(command);
	return status;
}
