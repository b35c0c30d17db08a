/* covered.c: `cover` beside other subscribers, and what it leaves hooked. */
#include "check.h"

#include "site/site.h"

SUBJECT static void early(void)
{
	OPAQUE(0);
}

SUBJECT static void late(void)
{
	OPAQUE(1);
}

static bool has_run(void (*function)(void))
{
	return cw_site_of((uintptr_t)function)->has_run;
}

static bool is_hooked(void (*function)(void))
{
	return cw_site_of((uintptr_t)function)->state >= CW_SITE_LIVE;
}

static atomic_bool is_done;

static int call_on(void *unused)
{
	(void)unused;
	while (!is_done)
		early();
	return 0;
}

/* A CPU in either trampoline may meet the other's kind of pointer. */
static void switch_under_calls(void)
{
	static atomic_ulong calls;
	struct cw_hook hook = COUNTING_HOOK(&calls);
	thrd_t other = start(call_on, NULL);

	for (int i = 0; i < 40; i++) {
		COMMAND("off; clear; cover early");
		YIELD_UNTIL(has_run(early));
		CHECK_EQUAL(cw_hook_attach(&hook, "early"), 0);
		CHECK_EQUAL(cw_hook_detach(&hook), 0);
	}
	is_done = true;
	finish(other);
}

int main(void)
{
	char *text = copy_text();

	COMMAND("cover early late");
	CHECK(!has_run(early));
	early();
	early();
	CHECK(has_run(early) && !has_run(late) && is_hooked(early));

	COMMAND("cover early late");
	CHECK(has_run(early) && !is_hooked(early) && is_hooked(late));
	COMMAND("function late");
	late();
	CHECK(has_run(late));
	CHECK_EQUAL(events().made, 1);

	COMMAND("clear");
	CHECK(!has_run(early) && !has_run(late) && is_hooked(early));
	late();
	COMMAND("off");
	early();
	CHECK(!has_run(early) && has_run(late) && text_equals(text));
	free(text);

	switch_under_calls();
	return 0;
}
