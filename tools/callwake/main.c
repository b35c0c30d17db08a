/* main.c: the table of verbs, with their help and the man page. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/message.h"
#include "base/options.h"
#include "image/verbs.h"
#include "target/verbs.h"
#include "view/verbs.h"

struct verb {
	const char *name;
	int (*run)(int argc, char **argv);
	const char *usage;
	const char *summary;
	const char *options;
	const char *example;
};

static const char version[] =
#include "version.inc"
	;

#define WHICH_DUMP "  --dump N          read the Nth dump in the log, not the last\n"
#define SELECTION                                                                            \
	"  --from TIME, --to TIME  only this stretch; +TIME counts from the trace's start\n" \
	"  --worst irqsoff|wakeup  only the longest stretch that it found\n"                 \
	"  --cpu LIST        only these CPUs, such as 0,2-3\n"                               \
	"  --thread LIST     only these threads, by glob or id; !glob takes away\n"          \
	"  --root PATTERN    only these functions, and what they call; may be repeated\n"    \
	"  --function PATTERN  only these functions; may be repeated\n"
#define RAW "  --raw             leave the tracer's own time in the sums\n"
#define MEMORY_OPTIONS                                                                    \
	"  --gdb SERVER      a GDB server, as HOST:PORT, :PORT or a socket's path\n"      \
	"  --ram FILE        a raw image of RAM, from any address\n"                      \
	"  --header ADDRESS  where `status` said the header is, if the image was moved\n" \
	"  --halt            leave the target halted\n"

static const struct verb verbs[] = {
	{ "build", verb_build, "DIR -o FILE.elf [--board NAME] [OPTION=VALUE...]",
	  "Builds a folder of C and C++ with the kernel, as `make image` does.",
	  "  --board NAME      the machine (default qemu-aarch64)\n"
	  "  -o FILE           where to write the image\n",
	  "  callwake build myapp -o app.elf --board stm32f405 OPT=-O2\n" },
	{ "run", verb_run, "IMAGE.elf [options] [-- QEMU ARGUMENTS]",
	  "Boots the image in QEMU, and exits with the firmware's status.",
	  "  --cpus N          how many CPUs (default 4)\n"
	  "  --icount          one instruction per nanosecond, the same on every run\n"
	  "  --timeout S       give up after this many seconds (default 120; 0 never does)\n"
	  "  --reboot          let a reset boot the firmware again\n"
	  "  --log FILE        also save the console there\n"
	  "  -c COMMANDS       run these at boot, and dump the trace at exit\n",
	  "  callwake run app.elf -c 'graph *' >app.log\n" },
	{ "show", verb_show, "IMAGE.elf LOG [options]", "Prints the trace as ftrace lays it out.",
	  SELECTION "  --min TIME, --max TIME  only calls of such a length\n"
		    "  --around trigger|crash  what each CPU was doing at the last one\n"
		    "  --context N       with that, N lines of each CPU on each side (default 20)\n"
		    "  --fold            one line, with a count, for a call that repeats\n"
		    "  --returns         one line for each return, with caller and duration\n"
		    "  --time            a column of timestamps\n" WHICH_DUMP,
	  "  callwake show app.elf app.log --thread main --min 1ms --fold\n" },
	{ "report", verb_report, "IMAGE.elf LOG [options]",
	  "Prints each function's calls and times, from a trace or a profile; and any findings.",
	  "  --json, --csv     for programs and spreadsheets\n"
	  "  --sort COLUMN     self (default), total, calls, irq, switched, min, max, mean,\n"
	  "                    p50, p90, p99, open or name\n"
	  "  --top N           only the first N rows\n"
	  "  --tree            the call tree, summed; with --root, where those spend their time\n"
	  "  --budget N%       only print the patterns that keep `graph` within that cost\n"
	  "  --percentiles     also the mean, and the 50th, 90th and 99th percentile\n"
	  "  --callers         also each function's callers and callees\n"
	  "  --by thread|mark|irq|object|probe  rows for those, not for functions\n"
	  "  --trace           leave the profile aside\n" SELECTION RAW WHICH_DUMP,
	  "  callwake report app.elf app.log --function 'uart.c:*' --callers\n" },
	{ "diff", verb_diff, "OLD.elf OLD.log [NEW.elf] NEW.log [options]",
	  "Compares two runs, function by function.",
	  "  --measure WHAT    total (default), self, mean, max or calls\n"
	  "  --fail-over N%    exit with 1 if any function, or all together, grew by more\n"
	  "  --ignore-under TIME  but not for a growth of less than this\n"
	  "  --json            for programs\n" SELECTION RAW WHICH_DUMP,
	  "  callwake diff old.elf old.log new.elf new.log --fail-over 5%\n" },
	{ "export", verb_export, "IMAGE.elf LOG --format FORMAT -o FILE",
	  "Writes the trace for another viewer.",
	  "  --format perfetto   for ui.perfetto.dev\n"
	  "  --format trace-dat  for trace-cmd and KernelShark\n"
	  "  --format folded     for flamegraph.pl and speedscope\n"
	  "  --format lcov       what `cover` found, for genhtml\n"
	  "  -o FILE           where to write; - is standard output\n" SELECTION RAW WHICH_DUMP,
	  "  callwake export app.elf app.log --format perfetto -o app.pftrace\n" },
	{ "stacks", verb_stacks, "IMAGE.elf LOG | --gdb SERVER | --ram FILE",
	  "Prints the hooked calls that each CPU and thread has open.", MEMORY_OPTIONS WHICH_DUMP,
	  "  callwake stacks app.elf --gdb :1234\n" },
	{ "pull", verb_pull, "IMAGE.elf --gdb SERVER | --ram FILE [options]",
	  "Reads the trace out of memory, with no help from the firmware, and prints a dump.",
	  MEMORY_OPTIONS "  --newest N        only so many records of each CPU, for a slow probe\n"
			 "  --previous        with --ram, what the boot before this one left\n"
			 "  -o FILE           write there\n",
	  "  callwake pull app.elf --gdb :3333 -o hang.log\n" },
	{ "monitor", verb_monitor, "[IMAGE.elf] PORT [options]",
	  "A terminal for a serial port, a pty or HOST:PORT. It follows dumps; Ctrl-] leaves.",
	  "  --baud N          the speed (default 115200)\n"
	  "  --log FILE        add all that arrives, dumps included, to this file\n"
	  "  -c COMMANDS       send these, and leave once a dump has ended or all is quiet\n"
	  "  --until TEXT      leave once this has arrived\n"
	  "  --script FILE     lines of: send TEXT, expect TEXT, expect-dump\n"
	  "  --timeout S       the limit of each wait (default 30)\n",
	  "  callwake monitor /dev/ttyUSB0 --log app.log -c 'off; dump'\n" },
	{ "check", verb_check, "IMAGE.elf [FUNCTION] [options]",
	  "Tells what can and cannot be traced, and how to mend it; or one function's fate.",
	  "  --all             list every finding\n"
	  "  --strict          also fail for code that was built without the flag\n",
	  "  callwake check app.elf uart_put\n" },
	{ "prepare", verb_prepare, "IMAGE.elf [options]",
	  "Finishes a linked image: lists its sites, names its functions, and withdraws unsafe sites.",
	  "  --trace PATTERN   in a gated image, the functions that get a gate; may be repeated\n"
	  "  --arm             arm the sites, so that boot patches nothing\n"
	  "  --no-names        leave the names out; patterns then go through `callwake sites`\n"
	  "  --library-names   name the library's own functions too\n"
	  "  -c COMMANDS       commands to run at boot\n"
	  "  -o FILE           write there, not in place\n"
	  "  --sizes           only print the linker options that leave just enough room\n"
	  "  --names-size      only print what cw_names_size must be\n",
	  "  callwake prepare app.elf -c 'graph * --min 1ms' -o traced.elf\n" },
	{ "sites", verb_sites, "IMAGE.elf PATTERN...",
	  "Turns patterns into site numbers, for an image without names.", "",
	  "  callwake sites app.elf 'uart_*' '!uart_poll'\n" },
	{ "probe", verb_probe, "IMAGE.elf PLACE [VARIABLE...]",
	  "Plans a probe of file.c:LINE, function+OFFSET or an inlined function, and prints its command.",
	  "  function+*        as a place: each instruction, or why it cannot be probed\n",
	  "  callwake probe app.elf uart.c:120 status count\n" },
	{ "symbolize", verb_symbolize, "IMAGE.elf LOG",
	  "Copies a log, and names the frames of its backtraces that the target could not.", "",
	  "  callwake symbolize app.elf crash.log\n" },
	{ "text", verb_text, "IMAGE.elf LOG [--batch N | --event N | --time NS] [-o FILE]",
	  "Lists the changes in the text log, up to the given instant.",
	  "  -o FILE           instead, write a copy of the image with the text of that instant,\n"
	  "                    and each module or veneer as FILE.0xADDRESS\n" WHICH_DUMP,
	  "  callwake text app.elf app.log --event 100 -o then.elf\n" },
	{ "send", verb_send, "MODULE.elf",
	  "Prints a module as the lines that load it, when typed into the shell's console.", "",
	  "  callwake send fix.elf | callwake monitor /dev/ttyUSB0\n" },
	{ 0 },
};

static void put_roff(const char *before, const char *text, const char *after)
{
	fputs(before, stdout);
	for (; *text; text++) {
		if (*text == '-' || *text == '\'' || *text == '`')
			fputs(*text == '-' ? "\\-" : *text == '`' ? "\\(ga" : "\\(aq", stdout);
		else
			putchar(*text);
	}
	fputs(after, stdout);
}

static void print_man_page(void)
{
	puts(".TH CALLWAKE 1\n"
	     ".SH NAME\n"
	     "callwake \\- read function traces of bare-metal firmware\n"
	     ".SH SYNOPSIS\n"
	     ".B callwake\n"
	     ".I VERB IMAGE.elf\n"
	     ".RI [ LOG ]\n"
	     ".RI [ options ]\n"
	     ".SH DESCRIPTION\n"
	     "IMAGE.elf is the firmware, as it was linked with the callwake library.\n"
	     "LOG is any console capture that holds a dump, or \\- for standard input.\n"
	     "Results go to standard output, and diagnostics to standard error.\n"
	     ".SH VERBS");
	for (const struct verb *verb = verbs; verb->name; verb++) {
		printf(".SS %s\n.B callwake %s\n", verb->name, verb->name);
		put_roff("", verb->usage, "\n.PP\n");
		put_roff("", verb->summary, "\n");
		if (*verb->options)
			put_roff(".PP\n.nf\n", verb->options, ".fi\n");
		put_roff(".PP\nFor example:\n.nf\n", verb->example, ".fi\n");
	}
	puts(".SH EXIT STATUS\n"
	     "0 if all is well, 1 if a check failed, 2 for unusable input or usage,\n"
	     "and 3 if a dump was decoded with damage.\n"
	     ".SH ENVIRONMENT\n"
	     "NO_COLOR turns colour off. Only a terminal ever gets any.\n"
	     ".SH SEE ALSO\n"
	     ".BR trace-cmd (1)");
}

static void print_verbs(FILE *out)
{
	for (size_t i = 0; verbs[i].name; i++)
		fprintf(out, "%s callwake %s %s\n", i ? "      " : "usage:", verbs[i].name,
			verbs[i].usage);
	fputs("LOG is any console capture that holds a dump, or -. Each verb takes --help.\n"
	      "Example: callwake run app.elf -c 'graph *' >app.log; "
	      "callwake report app.elf app.log\n"
	      "Exit status: 0 fine, 1 a check failed, 2 unusable input, 3 decoded with damage.\n",
	      out);
}

static bool asks_for_help(int argc, char **argv)
{
	for (int i = 1; i < argc && strcmp(argv[i], "--") != 0; i++) {
		if (!strcmp(argv[i], "--help") || !strcmp(argv[i], "-h"))
			return true;
	}
	return false;
}

int main(int argc, char **argv)
{
	bool is_help = argc > 1 && !strcmp(argv[1], "help");
	const struct verb *verb = NULL;
	int status;

	/* A file that landed on a closed standard descriptor would be taken for that stream. */
	while (fcntl(STDERR_FILENO, F_GETFD) < 0 || fcntl(STDOUT_FILENO, F_GETFD) < 0 ||
	       fcntl(STDIN_FILENO, F_GETFD) < 0) {
		if (open("/dev/null", O_RDWR) < 0)
			return STATUS_UNUSABLE;
	}

	for (size_t i = 0; argc > 1 + is_help && verbs[i].name; i++) {
		if (!strcasecmp(argv[1 + is_help], verbs[i].name))
			verb = &verbs[i];
	}

	if (argc == 2 && !strcmp(argv[1], "--version")) {
		printf("callwake %s\n", version);
		return STATUS_OK;
	}
	if (argc == 2 && !strcmp(argv[1], "--man-page")) {
		print_man_page();
		return STATUS_OK;
	}
	if (asks_for_help(argc, argv) || is_help) {
		if (verb)
			printf("usage: callwake %s %s\n%s\n%s\nExample:\n%s", verb->name,
			       verb->usage, verb->summary, verb->options, verb->example);
		else
			print_verbs(stdout);
		return STATUS_OK;
	}
	if (!verb) {
		if (argc > 1)
			warn("unknown verb '%s'", argv[1]);
		print_verbs(stderr);
		return STATUS_UNUSABLE;
	}

	catch_glib_errors();
	set_usage(verb->name, verb->usage);
	status = verb->run(argc - 1, argv + 1);
	progress_end();
	if (fflush(stdout) || ferror(stdout))
		die("cannot write the output: %s", strerror(errno));
	return status;
}
