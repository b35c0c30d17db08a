/* probe.c: the `probe` command. */
#include "base/lock.h"
#include "base/print.h"
#include "console/command.h"
#include "console/parse.h"
#include "console/probe.h"
#include "format/printf.h"
#include "record/probe.h"

#if CW_PROBES

struct cw_span cw_probe_variables(struct cw_span place)
{
	const struct cw_probe *probe = cw_probe_set_at(place);

	return cw_span_of(probe ? cw_probe_place(probe).end : NULL);
}

const char *cw_probe_text(uint32_t number)
{
	cw_for_each_probe(probe) {
		if (probe->total->number == number)
			return probe->total->text;
	}
	return NULL;
}

bool cw_print_probes(void)
{
	cw_for_each_probe(probe) {
		char state[32] = "ended";

		if (probe->points)
			cw_format(state, sizeof(state), "at %u address%s", probe->points,
				  probe->points > 1 ? "es" : "");
		cw_print_line("probe %" CW_PRIu64 ": %s (hits %" CW_PRIu64 ", %s)",
			      probe->total->number, probe->total->text,
			      cw_load(&probe->total->hits), state);
	}
	return cw_probe_after(NULL);
}

static int list(void)
{
	if (!cw_print_probes())
		cw_print_line("no probes");
	return 0;
}

static int remove_named(struct cw_span word)
{
	struct cw_span digits = word;
	uint64_t number = 0;

	if (cw_word_is(word, "all"))
		return cw_probes_end(NULL);
	if (!cw_take_digits(&digits, &number) || cw_span_size(digits))
		number = 0;
	cw_for_each_probe(probe) {
		if (probe->points &&
		    (probe->total->number == number || cw_spans_equal(cw_probe_place(probe), word)))
			return cw_probes_end(probe);
	}
	return cw_blame(word.start,
			cw_fail(CW_ENOMATCH,
				"'%.*s' is not the number or the place of a probe that is set",
				CW_SPAN(word)));
}

static int set(struct cw_span place, struct cw_span rest)
{
	char text[CW_PROBE_TEXT_SIZE];
	struct cw_span word = place;
	size_t length = 0;

	while (*word.start != CW_PLAN_MARK) {
		if (length + 1 + cw_span_size(word) >= sizeof(text))
			return cw_reject(word,
					 "a place and its variables take at most %zu characters",
					 sizeof(text) - 2);
		length += cw_format(text + length, sizeof(text) - length, "%s%.*s",
				    length ? " " : "", CW_SPAN(word));
		if (!cw_next_word(&rest, &word))
			return cw_reject(
				place,
				"the host must plan it: type what `callwake probe IMAGE.elf %.*s` prints",
				CW_SPAN(place));
	}
	if (!length)
		return cw_reject(place, "a place must come before the plan");
	return cw_expect_end(rest) ?: cw_probe_set(text, word);
}

static int run(struct cw_span rest)
{
	struct cw_span word;

	if (!cw_next_word(&rest, &word) || cw_word_is(word, "--list"))
		return cw_expect_end(rest) ?: list();
	if (*word.start != '-')
		return set(word, rest);
	if (!cw_word_is(word, "--remove"))
		return cw_unknown_option(word);
	cw_next_word(&rest, &word);
	return cw_expect_end(rest) ?: remove_named(word);
}

int cw_run_probe(struct cw_span arguments)
{
	return cw_lock() ?: cw_unlock(run(arguments));
}

#endif
