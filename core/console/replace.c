/* replace.c: the `redirect`, `fail` and `restore` commands. */
#include "base/error.h"
#include "base/image.h"
#include "base/lock.h"
#include "console/command.h"
#include "console/parse.h"
#include "format/span.h"
#include "symbol/choose.h"
#include "symbol/replace.h"

/* A function that exists only as a clone deserves a better message than "no match". */
static int take_function(struct cw_span *rest, uintptr_t *function)
{
	struct cw_span word;
	int error;

	cw_next_word(rest, &word);
	error = cw_find_function(word, function);
	if (error != CW_ENOMATCH)
		return error;

	cw_for_each_name(cw_image.names, name) {
		struct cw_span other = cw_span_of(cw_names_string(cw_image.names, name->name));
		struct cw_span stem = { other.start, cw_span_find(other, '.') };

		if (name->file != CW_NAME_IS_DATA && stem.end < other.end &&
		    cw_spans_equal(stem, word))
			return cw_fail(error, "there is only the clone %s; mark it CW_REPLACEABLE",
				       other.start);
	}
	return error;
}

static int redirect_named(struct cw_span rest)
{
	uintptr_t function = 0;
	uintptr_t replacement = 0;
	int error = take_function(&rest, &function) ?: take_function(&rest, &replacement);

	return error ?: cw_expect_end(rest) ?: cw_replace_function(function, replacement, 0, 0);
}

static int fail_named(struct cw_span rest)
{
	uintptr_t function = 0;
	bool has_result = false;
	int64_t result = 0;
	uint64_t nth = 0;
	struct cw_span option;
	struct cw_span value;
	int error = take_function(&rest, &function);

	while (!error && cw_next_word(&rest, &option)) {
		cw_next_word(&rest, &value);
		if (cw_word_is(option, "--return")) {
			error = cw_parse_integer(value, &result);
			has_result = true;
		} else if (cw_word_is(option, "--nth")) {
			error = cw_parse_number(value, UINT32_MAX, &nth);
		} else {
			error = cw_unknown_option(option);
		}
	}
	if (!error && !has_result)
		return cw_fail(CW_EINVAL, "--return VALUE is needed");
	return error ?: cw_replace_function(function, 0, result, nth);
}

static int restore_named(struct cw_span rest)
{
	uintptr_t function = 0;

	return take_function(&rest, &function) ?: cw_expect_end(rest) ?: cw_restore_function(function);
}

int cw_run_redirect(struct cw_span arguments)
{
	return cw_lock() ?: cw_unlock(redirect_named(arguments));
}

int cw_run_fail(struct cw_span arguments)
{
	return cw_lock() ?: cw_unlock(fail_named(arguments));
}

int cw_run_restore(struct cw_span arguments)
{
	return cw_lock() ?: cw_unlock(restore_named(arguments));
}
