/*
 * steps.c: all that the soak does to the library.
 *
 * A step is a line that must never be refused, unless a stream is in its way, or else a function.
 * That owns some state while it runs, and so knows what each of its commands must give.
 */
#include <callwake/editor.h>
#include <callwake/probe.h>
#include <callwake/redirect.h>
#include <callwake/trigger.h>

#include "direct/direct.h"
#include "soak.h"

#define HEX_BYTES_PER_LINE 38

extern const uint8_t module_start[], module_end[];

atomic_long hook_calls, probe_calls;

const char *random_patterns(void)
{
	static const char *const fixed[] = { "*", "soak_fib", "soak_* :mod:guest",
					     "workers.c:* !soak_sum #1-9" };
	static thread_local char patterns[64];
	char first = (char)('a' + random_below(26));
	char last = (char)(first + random_below((size_t)('z' - first) + 1));

	if (random_below(2))
		return PICK(fixed);
	/* A pattern that matches nothing is an error, and the b always finds soak_fib. */
	snprintf(patterns, sizeof(patterns), "soak_* *[b%c-%c] :mod:guest", first, last);
	return patterns;
}

/* Steps count the calls of these two, so the workers leave them alone. */
SUBJECT static long counted_by_fail(void)
{
	return OPAQUE(0);
}

SUBJECT static long counted_by_trigger(long n)
{
	return n;
}

static void check_counts(void)
{
	struct cw_counts counts = events();

	CHECK_EQUAL(counts.kept + counts.lost, counts.made);
}

static void make_mistakes(void)
{
	refused(CW_EINVAL, "unknown command", "no_such_command");
	refused(CW_ENOMATCH, "no function matches", "graph soak_* no_such_function");
	refused(CW_EINVAL, "is not a time", "graph soak_* --min 5parsecs");
	refused(CW_ENOMEM, "no memory", "buffer 64G");
	refused(CW_ENOMEM, "just to list the sites", "patch log 64");
}

/* The machine has booted only once, so this refusal is all that there is to see. */
static void dump_previous(void)
{
	refused(CW_ENOMATCH, "no earlier boot", "dump --previous");
	note_use("dump --previous");
}

static void buffer_from_heap(void)
{
	command("buffer 2M");
	command("buffer 4K");
}

/* Each setting has its own step, and keeps its value while others change theirs. */
static void set_protocol(void)
{
	static const char *const names[] = { "swap", "trap", "rendezvous" };
	unsigned first = random_below(CW_PROTOCOLS);

	for (unsigned i = 0; i < (alone ? CW_PROTOCOLS : 1); i++) {
		unsigned protocol = (first + i) % CW_PROTOCOLS;

		command("patch protocol %s", names[protocol]);
		do_other_things();
		CHECK_EQUAL(patch_status().options.protocol, protocol);
	}
}

static void set_arming(void)
{
	command("patch arming demand");
	do_other_things();
	CHECK_EQUAL(patch_status().options.arming, CW_ARM_ON_DEMAND);
	command("patch arming boot");
	do_other_things();
	CHECK_EQUAL(patch_status().options.arming, CW_ARM_AT_BOOT);
}

static void set_timeout(void)
{
	unsigned ms = 60000 + random_below(1000);

	command("patch timeout %u", ms);
	do_other_things();
	CHECK_EQUAL(patch_status().options.timeout_ms, ms);
}

/* QEMU needs its work-around for every batch, so it is off only while nobody else can patch. */
static void set_rewrite(void)
{
	if (alone)
		command("patch qemu-rewrite off");
	command("patch qemu-rewrite on");
	CHECK(patch_status().options.qemu_rewrite);
}

static void log_own_code(void)
{
	static const uint64_t code[4];

	CHECK_EQUAL(cw_text_log_added(code, sizeof(code)), 0);
	CHECK_EQUAL(cw_text_log_removed(code, sizeof(code)), 0);
}

static bool is_streaming(void)
{
	struct cw_status status;

	CHECK_EQUAL(cw_get_status(&status), 0);
	return status.streaming;
}

static void stream(void)
{
	begin_or_end(&streaming);
	command("stream on");
	do_other_things();
	/* Any dump may have ended it, but nobody else starts one. */
	CHECK(cw_clear() == CW_EBUSY || !is_streaming());
	do_other_things();
	command("stream off");
	CHECK(!is_streaming());
	begin_or_end(&streaming);
}

static void show_trigger(void)
{
	/* Other threads may clear the trace, or pause it, at any time. */
	const char *excuse = alone ? NULL : "the trace holds no trigger";

	command("resume");
	command("clear");
	command("trigger counted_by_trigger freeze");
	counted_by_trigger(0);
	command_unless(excuse, "show --around trigger 5");
	command("trigger --remove all");
	command("clear");
}

static void count_firings(void)
{
	const struct cw_trigger on_seven = { .subject = CW_ON_ARGUMENT,
					     .argument = 1,
					     .comparison = CW_EQUAL,
					     .operand = 7,
					     .action = CW_ACTION_STACK,
					     .count = 2 };
	int number = cw_trigger_add("counted_by_trigger", &on_seven);

	CHECK(number > 0);
	counted_by_trigger(6);
	CHECK_EQUAL(cw_trigger_fired(number), 0);
	for (int i = 0; i < 3; i++)
		counted_by_trigger(7);
	/* It does not fire while another thread has stopped the trace. */
	CHECK(cw_trigger_fired(number) == 2 || (!alone && cw_trigger_fired(number) < 2));
	command("trigger --remove %d", number);
	CHECK_EQUAL(cw_trigger_fired(number), CW_ENOMATCH);
}

static void set_triggers(void)
{
	static const char *const triggers[] = {
		"soak_fib arg1 == 3 freeze --after 200us",
		"soak_* !soak_fib > 50us freeze",
		"soak_same ret >= 7 pause --count 3",
		"soak_sum resume",
		"soak_fib ret < 1 && depth > 64 stack",
		"*:mod:guest stack --count 9",
		"soak_mean dump --count 2",
		"soak_fib > 100us dump --count 1",
	};

	if (alone || random_below(2)) {
		show_trigger();
		count_firings();
	}
	for (size_t i = 0; i < COUNT(triggers); i++) {
		if (alone || random_below(3) == 0)
			command("trigger %s", triggers[i]);
	}
	do_other_things();
	command("clear");
	do_other_things();
	command("trigger --remove all");
	command("resume");
	command("clear");
}

static void redirect(void)
{
	begin_or_end(&redirected);
	command("redirect soak_same soak_next");
	CHECK_EQUAL(soak_same(1), 2);
	refused(CW_EINVAL, "would lead back", "redirect soak_next soak_same");
	do_other_things();
	command("restore soak_same");
	CHECK_EQUAL(soak_same(1), 1);
	begin_or_end(&redirected);
	refused(CW_EINVAL, "neither redirected nor failing", "restore soak_same");
}

static void fail(void)
{
	begin_or_end(&failing);
	command("fail soak_status --return %d", FAKED);
	command("fail counted_by_fail --return %d --nth 2", FAKED);
	CHECK_EQUAL(counted_by_fail(), 0);
	do_other_things();
	CHECK(soak_status() == FAKED && counted_by_fail() == FAKED && counted_by_fail() == 0);
	command("restore counted_by_fail");
	CHECK_EQUAL(cw_restore(soak_status), 0);
	begin_or_end(&failing);
}

static void toggle_key(void)
{
	bool on = random_below(2);

	CHECK_EQUAL(cw_key_set(&soak_key, on), 0);
	CHECK_EQUAL(cw_key_is_on(soak_key), on);
	do_other_things();
	CHECK_EQUAL(cw_key_set(&soak_key, false), 0);
}

/* `data` points to a flag that is set only while the hook may be called. */
CW_NOTRACE static void enter(struct cw_hook *hook, struct cw_regs *regs)
{
	static volatile double sum;

	CHECK(*(atomic_bool *)hook->data);
	sum = sum / 3 + 1;
	cw_hook_saved_words()[0] = cw_regs_function(regs);
	hook_calls++;
}

CW_NOTRACE static void enter_without_fp(struct cw_hook *hook, struct cw_regs *regs)
{
	(void)regs;
	CHECK(*(atomic_bool *)hook->data);
	hook_calls++;
}

CW_NOTRACE static void leave(struct cw_hook *hook, struct cw_return *call)
{
	CHECK(*(atomic_bool *)hook->data && call->saved[0] == call->function);
}

/* The hook lies on this stack, so a callback that came too late would find other things there. */
static void attach_for_a_while(struct cw_hook hook, const char *patterns)
{
	atomic_bool attached = true;

	hook.data = &attached;
	CHECK_EQUAL(cw_hook_attach(&hook, patterns), 0);
	do_other_things();
	CHECK_EQUAL(cw_hook_attach(&hook, "soak_fib"), 0);
	await_round();
	CHECK_EQUAL(cw_hook_detach(&hook), 0);
	attached = false;
	await_round();
}

static void hook_entries(void)
{
	attach_for_a_while((struct cw_hook){ .entry = enter_without_fp, .flags = CW_HOOK_NO_FP },
			   random_patterns());
}

static void hook_returns(void)
{
	attach_for_a_while((struct cw_hook){ .entry = enter, .returned = leave },
			   random_patterns());
}

static void hook_directly(void)
{
	attach_for_a_while((struct cw_hook){ .direct = (const void *)direct_trampoline }, "soak_*");
}

CW_NOTRACE static void pass_probe(struct cw_probe_regs *regs, void *attached)
{
	static volatile double sum;
	size_t offset;

	CHECK(*(atomic_bool *)attached && !strcmp(cw_symbol(regs->pc, &offset), "soak_mean"));
	sum = sum / 3 + 1;
	probe_calls++;
}

/* Another thread's `off` may end them at any time. Either way, no callback comes afterwards. */
static void set_probes(void)
{
	atomic_bool attached = true;
	int error;

	command_unless(NULL, cw_startup_commands());
	error = cw_probe_attach("workers.c:soak_mean", pass_probe, &attached);
	CHECK(!error || (!alone && error == CW_ENOMATCH));
	do_other_things();
	await_round();
	command("probe --remove all");
	attached = false;
}

/* Types what `callwake send` would. Each thread has its own `stdin`. */
static void send_guest(bool damaged)
{
	static char *text;
	static size_t length;
	size_t size = (size_t)(module_end - module_start);
	FILE *console = stdin;

	if (!text) {
		FILE *file = open_memstream(&text, &length);

		for (size_t i = 0; i < size; i++)
			fprintf(file, "%s%02x", i % HEX_BYTES_PER_LINE ? "" : "\n",
				module_start[i]);
		fprintf(file, "\n.%08x\n", (unsigned)cw_crc32(module_start, size));
		CHECK_EQUAL(fclose(file), 0);
	}

	text[1] ^= damaged;
	stdin = fmemopen(text, length, "r");
	if (damaged)
		refused(CW_EINVAL, "damaged", "insmod");
	else
		command("insmod");
	CHECK(getchar() == EOF && !fclose(stdin));
	stdin = console;
	text[1] ^= damaged;
}

/* Reading the text is slow while its every character is traced, so that is the rarer way. */
static void load_guest(void)
{
	if (alone)
		send_guest(true);
	if (alone || random_below(8) == 0)
		send_guest(false);
	else
		CHECK_EQUAL(k_module_load(module_start, (size_t)(module_end - module_start)), 0);
}

static void await_guest_call(void)
{
	long before = guest_calls;

	SPIN_UNTIL(guest_calls > before);
}

static void call_guest_statically(void)
{
	CHECK_EQUAL(cw_static_call_set(doubled, guest_entry), 0);
	await_guest_call();
	do_other_things();
	refused(CW_EBUSY, "a static call still leads into guest", "rmmod guest");
	CHECK_EQUAL(cw_static_call_set(doubled, soak_twice), 0);
}

static void redirect_to_guest(void)
{
	command("redirect soak_twice guest_twice");
	await_guest_call();
	do_other_things();
	refused(CW_EBUSY, "on soak_twice still leads into guest", "rmmod guest");
	command("restore soak_twice");
}

/* Workers are still inside it when it is unloaded, and a redirect of its own is left behind. */
static void use_module(void)
{
	load_guest();
	if (random_below(2))
		command("redirect guest_inner guest_other");
	if (alone || random_below(2))
		call_guest_statically();
	redirect_to_guest();
	command("rmmod guest");
	refused(CW_ENOMATCH, "no module called guest", "rmmod guest");
}

static void complete_a_line(void)
{
	char line[32];
	struct cw_editor editor = { .prompt = "", .line = line, .line_size = sizeof(line) };

	cw_editor_prompt(&editor);
	for (const char *key = "gra\tsoak_fi\t--dep\t2"; *key; key++)
		CHECK(!cw_editor_type(&editor, *key));
	CHECK(!strcmp(cw_editor_type(&editor, '\n'), "graph soak_fib --depth 2"));
}

/* It ends with its calls open, and may be silent. */
SUBJECT static int soak_visitor(void *silent)
{
	cw_thread_silence(silent);
	thrd_exit((int)soak_fib(7));
}

static void run_a_thread(void)
{
	CHECK_EQUAL(finish(start(soak_visitor, (void *)(uintptr_t)random_below(2))), 13);
}

static void use_typed_calls(void)
{
	const struct cw_trace_options options = { .depth = 9, .result = true };

	CHECK_EQUAL(cw_trace_stacks("soak_fib"), 0);
	CHECK_EQUAL(cw_trace_graph_with(random_patterns(), &options), 0);
	CHECK_EQUAL(cw_profile(random_patterns()), 0);
	CHECK_EQUAL(cw_clock_changed(), 0);
}

static void keep_to_a_budget(void)
{
	command("resume");
	command("clear");
	command("profile soak_*");
	CHECK_EQUAL(soak_fib(7), 13);
	/* Other threads may clear the profile, or pause it, at any time. */
	command_unless(alone ? NULL : "needs a profile", "graph soak_* --budget 50%");
}

/* `top` needs an earlier `profile`. Steps that restart the trace outnumber those that stop it. */
const struct step steps[] = {
	{ .line = "function %s" },
	{ .line = "function %s --stack" },
	{ .line = "function %s --cpu 1 --thread worker --no-irqs" },
	{ .line = "graph %s" },
	{ .line = "graph %s" },
	{ .line = "graph %s --args 3 --ret" },
	{ .line = "graph %s --root soak_round --depth 3" },
	{ .line = "graph %s --min 20us" },
	{ .line = "graph %s --cpu 0 --thread *er" },
	{ .line = "graph %s --min 5us --args 7 --ret --thread *er,!main" },
	{ .line = "graph %s --no-irqs --no-callees soak_fib" },
	{ .line = "profile %s" },
	{ .line = "profile %s" },
	{ .line = "profile %s --cpu 0 --thread worker --no-irqs" },
	{ .line = "top 3" },
	{ .line = "top 3 --raw" },
	{ .line = "marks" },
	{ .line = "irqsoff" },
	{ .line = "wakeup" },
	{ .line = "maxstack %s" },
	{ .line = "cover %s" },
	{ .line = "probe --list" },
	{ .line = "list soak_f* :mod:guest" },
	{ .line = "status" },
	{ .line = "show 20" },
	{ .line = "dump" },
	{ .line = "off" },
	{ .line = "off" },
	{ .line = "pause" },
	{ .line = "resume" },
	{ .line = "resume" },
	{ .line = "freeze" },
	{ .line = "clear" },
	{ .line = "clear" },
	{ .line = "buffer 1K --keep newest" },
	{ .line = "buffer 8K --keep oldest" },
	{ .line = "buffer 16K" },
	{ .line = "trigger --list" },
	{ .line = "patch" },
	{ .line = "patch log 2M" },
	{ .line = "patch log off" },
	{ .line = "selftest" },
	{ .line = "help graph" },
	{ .run = check_counts },
	{ .run = make_mistakes },
	{ .run = dump_previous },
	{ .run = buffer_from_heap },
	{ .run = set_protocol },
	{ .run = set_arming },
	{ .run = set_timeout },
	{ .run = set_rewrite },
	{ .run = log_own_code },
	{ .run = stream },
	{ .run = set_triggers },
	{ .run = set_probes },
	{ .run = redirect },
	{ .run = fail },
	{ .run = toggle_key },
	{ .run = hook_entries },
	{ .run = hook_returns },
	{ .run = hook_directly },
	{ .run = use_module },
	{ .run = complete_a_line },
	{ .run = run_a_thread },
	{ .run = use_typed_calls },
	{ .run = keep_to_a_budget },
};

const size_t step_count = COUNT(steps);
