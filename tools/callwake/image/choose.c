/* choose.c: chooses functions by a list of patterns, with the library's own evaluator. */
#include <glib.h>

#include "base/message.h"
#include "image/choose.h"

struct choice {
	const struct chooser *chooser;
	const char *unmatched;
};

static bool next_line(struct cw_span *rest, struct cw_span *line)
{
	*line = (struct cw_span){ rest->start, cw_span_find(*rest, '\n') };
	rest->start = line->end;
	return cw_take_prefix(rest, "\n");
}

static int apply(struct cw_span text, struct cw_pattern *pattern, void *context)
{
	struct choice *choice = context;
	const struct chooser *chooser = choice->chooser;
	bool matched = false;

	for (size_t i = 0; i < chooser->count; i++) {
		const struct function *function = chooser->candidate(chooser->context, i);

		if (function && function_matches(function, pattern)) {
			chooser->set(chooser->context, i, !pattern->removes);
			matched = true;
		}
	}
	if (matched)
		return 0;
	choice->unmatched = g_strndup(text.start, cw_span_size(text));
	return CW_ENOMATCH;
}

static int reject(struct cw_span text, const char *complaint)
{
	die("the pattern '%.*s' %s", CW_SPAN(text), complaint);
}

const char *choose_functions(const struct chooser *chooser, char *const *patterns, size_t count)
{
	static const struct cw_pattern_ops ops = { next_line, apply, reject };
	g_autoptr(GString) list = g_string_new("");
	struct choice choice = { .chooser = chooser };

	for (size_t i = 0; i < count; i++)
		g_string_append_printf(list, "%s\n", patterns[i]);
	cw_patterns_evaluate(cw_span_of(list->str), &ops, &choice);
	return choice.unmatched;
}
