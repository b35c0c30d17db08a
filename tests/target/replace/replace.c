/* replace.c: redirect, fail and restore, by command and from C. */
#include <callwake/redirect.h>

#include "check.h"

CW_REPLACEABLE static long original(long n)
{
	return n + 1;
}

CW_REPLACEABLE static long doubled(long n)
{
	return 2 * cw_call_original(original, n);
}

CW_REPLACEABLE static long negated(long n)
{
	return -n;
}

/* As GCC names a copy that it has specialised. */
SUBJECT static long cloned(long n)
{
	return n;
}

long clone_of_cloned(long n) __asm__("cloned.constprop.0");
long only_a_clone(long n) __asm__("vanished.isra.0");

SUBJECT long clone_of_cloned(long n)
{
	return n + 2;
}

SUBJECT long only_a_clone(long n)
{
	return n + 3;
}

CW_NOTRACE __attribute__((noinline)) static long siteless(long n)
{
	return OPAQUE(n);
}

static void check_refused(const char *line, const char *message)
{
	CHECK(cw_command(line) < 0 && strstr(cw_last_error(), message));
	CHECK_EQUAL(original(1), 2);
}

static void refusals(void)
{
	OPAQUE(cloned(0) + clone_of_cloned(0) + only_a_clone(0) + siteless(OPAQUE(0)));
	check_refused("redirect cloned negated", "the clone cloned.constprop.0 would escape");
	check_refused("redirect vanished negated", "only the clone vanished.isra.0");
	check_refused("redirect original original", "lead back");
	check_refused("redirect original nothing", "no function matches 'nothing'");
	check_refused("redirect original", "name is needed");
	check_refused("redirect original *ed", "functions, not one");
	check_refused("redirect siteless negated", "siteless has no site");
	check_refused("fail original", "--return VALUE is needed");
	check_refused("fail original --return x", "not an integer");
	check_refused("fail original --return 1 --nth 0", "not a number from 1");
	check_refused("restore original", "neither redirected nor failing");
	COMMAND("redirect negated original");
	check_refused("redirect original negated", "lead back");
	COMMAND("restore negated");
}

static void redirecting(void)
{
	CHECK_EQUAL(cw_redirect(original, doubled), 0);
	CHECK_EQUAL(original(4), 10);
	COMMAND("graph original; redirect original negated");
	CHECK_EQUAL(original(4), -4);
	COMMAND("off; list original");
	CHECK_EQUAL(original(4), -4);
	CHECK_EQUAL(events().made, 2);
	CHECK_EQUAL(cw_restore(original), 0);
	CHECK_EQUAL(original(4), 5);
}

static void failing(void)
{
	COMMAND("fail original --return -12 --nth 3");
	for (long call = 1; call <= 5; call++)
		CHECK_EQUAL(original(0), call == 3 ? -12 : 1);
	COMMAND("fail original --return 0xFf");
	CHECK(original(0) == 255 && original(1) == 255);
	CHECK_EQUAL(cw_fail_calls(original, 7, 1), 0);
	CHECK(original(0) == 7 && original(1) == 2);
	COMMAND("restore original");
}

static atomic_bool stop;

static void call_in_interrupt(uintptr_t pc)
{
	(void)pc;
	CHECK(original(4) != 5);
}

/* Going from one replacement to another never shows the original, even to an interrupt. */
static int keep_calling(void *unused)
{
	(void)unused;
	while (!stop) {
		long result = original(4);

		CHECK(result == 10 || result == -4);
	}
	return 0;
}

static void switching_under_load(void)
{
	thrd_t thread;

	CHECK_EQUAL(cw_redirect(original, doubled), 0);
	k_set_time_slice(FAST_SLICE_NS);
	k_on_timer(call_in_interrupt);
	thread = start(keep_calling, NULL);
	for (int i = 0; i < 100; i++)
		CHECK_EQUAL(cw_redirect(original, i % 4 ? doubled : negated), 0);
	stop = true;
	finish(thread);
	k_on_timer(NULL);
	CHECK_EQUAL(cw_restore(original), 0);
}

int main(void)
{
	char *after_boot = copy_text();

	refusals();
	redirecting();
	failing();
	switching_under_load();
	CHECK(text_equals(after_boot));
	free(after_boot);
	return 0;
}
