/* pattern.c: evaluates lists of patterns, and matches one against a function's names. */
#include <callwake/layout.h>

#include "format/pattern.h"
#include "format/span.h"

#define MODULE_MARK ":mod:"

const char *cw_find_module_mark(struct cw_span text)
{
	for (; text.start < text.end; text.start++) {
		struct cw_span rest = text;

		if (cw_take_prefix(&rest, MODULE_MARK))
			break;
	}
	return text.start;
}

/* The colon after a file's name. Two in a row belong to a C++ name. */
static const char *find_file_end(struct cw_span text)
{
	const char *colon = cw_span_find(text, ':');

	return colon + 1 < text.end && colon[1] == ':' ? text.end : colon;
}

const char *cw_pattern_parse(struct cw_span text, struct cw_pattern *pattern)
{
	struct cw_span set = { cw_span_find(text, '['), text.end };
	const char *colon;

	if (cw_span_size(set) && cw_span_find(set, ']') == text.end)
		return "lacks a closing ']'";
	pattern->module = (struct cw_span){ cw_find_module_mark(text), text.end };
	text.end = pattern->module.start;
	if (cw_take_prefix(&pattern->module, MODULE_MARK) && !cw_span_size(pattern->module))
		return "names no module";

	pattern->removes = cw_take_prefix(&text, "!");
	colon = find_file_end(text);
	pattern->file = (struct cw_span){ text.start, colon < text.end ? colon : text.start };
	pattern->name = (struct cw_span){ colon < text.end ? colon + 1 : text.start, text.end };
	if (!cw_span_size(pattern->name) && cw_span_size(pattern->module))
		pattern->name = cw_span_of("*");
	return NULL;
}

/* The commas of #3,7-9 are the pattern's own. */
static bool next_pattern(struct cw_span *part, struct cw_span *text)
{
	const char *end = part->end;
	struct cw_span numbers;

	if (!cw_next_item(part, text))
		return false;
	numbers = *text;
	cw_take_prefix(&numbers, "!");
	if (!cw_take_prefix(&numbers, "#"))
		return true;
	while (end - part->start > 1 && part->start[1] >= '0' && part->start[1] <= '9') {
		struct cw_span more;

		cw_next_item(part, &more);
		text->end = more.end;
	}
	return true;
}

int cw_patterns_evaluate(struct cw_span list, const struct cw_pattern_ops *ops, void *context)
{
	struct cw_span part;
	struct cw_span text;
	int error = 0;

	while (!error && ops->next(&list, &part)) {
		while (!error && next_pattern(&part, &text)) {
			struct cw_pattern pattern;
			const char *complaint = cw_pattern_parse(text, &pattern);

			error = complaint ? ops->reject(text, complaint)
					  : ops->apply(text, &pattern, context);
		}
	}
	return error;
}

static bool is_glob(struct cw_span text)
{
	return cw_span_find(text, '*') < text.end || cw_span_find(text, '?') < text.end ||
	       cw_span_find(text, '[') < text.end;
}

bool cw_item_is_thread(struct cw_span item, uint32_t id, const char *name)
{
	struct cw_span digits = item;
	uint64_t number;

	if (cw_take_digits(&digits, &number) && !cw_span_size(digits) && number == id)
		return true;
	/* A long name is cut as the thread's own was. */
	if (cw_span_size(item) >= CW_NAME_SIZE && !is_glob(item))
		item.end = item.start + CW_NAME_SIZE - 1;
	return cw_glob_matches(item, name);
}

bool cw_list_has_thread(struct cw_span list, uint32_t id, const char *name)
{
	bool is_first = true;
	bool found = false;
	struct cw_span item;

	for (; cw_next_item(&list, &item); is_first = false) {
		bool removes = cw_take_prefix(&item, "!");

		if (cw_item_is_thread(item, id, name))
			found = !removes;
		else if (is_first)
			found = removes;
	}
	return found;
}

/* A file is known as "directory/file.c", and the directory is optional in a pattern. */
const char *cw_base_name(const char *file)
{
	const char *slash = cw_span_find(cw_span_of(file), '/');

	return *slash ? slash + 1 : file;
}

bool cw_pattern_matches(const struct cw_pattern *pattern, const char *name, const char *file,
			bool exact)
{
	struct cw_span whole = cw_span_of(name);
	struct cw_span stem = { whole.start, cw_span_find(whole, '.') };

	if (!cw_glob_matches_span(pattern->name, whole) &&
	    (exact || stem.end == whole.end || !cw_glob_matches_span(pattern->name, stem)))
		return false;
	return !cw_span_size(pattern->file) || cw_glob_matches(pattern->file, file) ||
	       cw_glob_matches(pattern->file, cw_base_name(file));
}

bool cw_pattern_matches_module(const struct cw_pattern *pattern, const char *module)
{
	return !cw_span_size(pattern->module) ||
	       (module && *module && cw_glob_matches(pattern->module, module));
}
