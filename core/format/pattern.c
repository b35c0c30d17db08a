/* pattern.c: evaluates lists of patterns, and matches one against a function's names. */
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

int cw_patterns_evaluate(struct cw_span list, const struct cw_pattern_ops *ops, void *context)
{
	struct cw_span text;
	int error = 0;

	while (!error && ops->next(&list, &text)) {
		struct cw_pattern pattern;
		const char *complaint = cw_pattern_parse(text, &pattern);

		error = complaint ? ops->reject(text, complaint)
				  : ops->apply(text, &pattern, context);
	}
	return error;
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
