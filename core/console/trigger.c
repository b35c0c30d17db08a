/* trigger.c: the `trigger` command. */
#include "base/error.h"
#include "base/lock.h"
#include "base/print.h"
#include "base/system.h"
#include "console/command.h"
#include "console/parse.h"
#include "console/probe.h"
#include "format/printf.h"
#include "format/span.h"
#include "record/trigger.h"
#include "symbol/trigger.h"

/* Each in the order of its enum. */
static const char *const comparisons[] = { "<", "<=", "==", "!=", ">=", ">", NULL };
static const char *const actions[] = { "freeze", "pause", "resume", "stack", "dump", NULL };

#define CONDITION_SIZE 40

static size_t format_condition(char *text, size_t size, struct cw_condition is)
{
	const char *comparison = comparisons[is.comparison];
	size_t length;

	if (is.subject == CW_ON_DURATION)
		return cw_format(text, size, " %s %" CW_PRId64 ".%03uus", comparison,
				 is.operand / 1000, (unsigned)(is.operand % 1000));
	if (is.subject == CW_ON_ARGUMENT)
		length = cw_format(text, size, " arg%u", is.argument);
	else
		length = cw_format(text, size, is.subject == CW_ON_RESULT ? " ret" : " depth");
	if (is.mask)
		length += cw_format(text + length, size - length, " & 0x%" CW_PRIx64, is.mask);
	return length +
	       cw_format(text + length, size - length, " %s %" CW_PRId64, comparison, is.operand);
}

static void format_conditions(char *text, size_t size, const struct cw_trigger *is)
{
	size_t length = 0;

	for (size_t i = 0; i < CW_MAX_CONDITIONS; i++) {
		if (cw_trigger_condition(is, i).subject == CW_ON_CALL)
			continue;
		length += cw_format(text + length, size - length, "%s", length ? " &&" : "");
		length +=
			format_condition(text + length, size - length, cw_trigger_condition(is, i));
	}
}

static int list(void)
{
	struct cw_trigger_state state = { .number = 0 };

	while (cw_trigger_next(&state)) {
		const struct cw_trigger *is = state.is;
		char condition[CW_MAX_CONDITIONS * CONDITION_SIZE] = "";
		char after[40] = "";
		char count[24] = "";
		char missed[64] = "";

		format_conditions(condition, sizeof(condition), is);
		if (is->after_ns)
			cw_format(after, sizeof(after), " --after %" CW_PRIu64 ".%03uus",
				  is->after_ns / 1000, (unsigned)(is->after_ns % 1000));
		if (is->count)
			cw_format(count, sizeof(count), " --count %u", is->count);
		if (state.hook->missed)
			cw_format(missed, sizeof(missed), "; %u calls too deep to test",
				  state.hook->missed);
		cw_print_line("%u: %s%s %s%s%s (fired %u%s)", (unsigned)state.number,
			      cw_trigger_patterns(&state), condition, actions[is->action], after,
			      count, state.fired, missed);
	}
	if (!state.number)
		cw_print_line("no triggers");
	return 0;
}

int cw_trigger_list(void)
{
	return cw_lock() ?: cw_unlock(list());
}

static bool is_operator(char c)
{
	return c == '<' || c == '>' || c == '=' || c == '!';
}

/* Tokens are runs of characters of one class: `ret<0` is three, as `ret < 0` is. */
static int class_of(char c)
{
	return c == '&' ? 2 : is_operator(c);
}

static bool next_token(struct cw_span *rest, struct cw_span *token)
{
	const char *end;

	if (!cw_next_word(rest, token))
		return false;
	for (end = token->start; end < token->end && class_of(*end) == class_of(*token->start);)
		end++;
	token->end = end;
	rest->start = end;
	return true;
}

static bool take_token(struct cw_span *rest, const char *text)
{
	struct cw_span after = *rest;
	struct cw_span token;

	if (!next_token(&after, &token) || !cw_word_is(token, text))
		return false;
	*rest = after;
	return true;
}

static bool starts_with_comparison(struct cw_span rest)
{
	struct cw_span token;

	return next_token(&rest, &token) && is_operator(*token.start);
}

/* A number with the top bit set would be taken for a negative one. */
static int parse_operand(struct cw_span word, struct cw_condition *is)
{
	bool orders = is->comparison != CW_EQUAL && is->comparison != CW_NOT_EQUAL;
	int error = cw_parse_integer(word, &is->operand);

	if (!error && orders && is->operand < 0 && *word.start != '-')
		return cw_reject(word,
				 "64-bit values are ordered as signed ones, so this is %" CW_PRId64,
				 is->operand);
	if (!error && !orders && is->mask && (uint64_t)is->operand & ~is->mask)
		return cw_reject(word, "'%.*s' has bits that the mask takes away", CW_SPAN(word));
	return error;
}

/* As in "arg2". Leaves CW_ON_CALL if something else comes next. */
static int parse_argument(struct cw_span *rest, struct cw_condition *is)
{
	const size_t prefix = sizeof("arg") - 1;
	struct cw_span after = *rest;
	struct cw_span token;
	uint64_t number = 0;

	if (!next_token(&after, &token) || cw_span_size(token) < prefix ||
	    !cw_word_is((struct cw_span){ token.start, token.start + prefix }, "arg"))
		return 0;
	token.start += prefix;
	if (cw_parse_number(token, CW_COUNT(((struct cw_regs *)0)->arg), &number))
		return CW_EINVAL;
	is->subject = CW_ON_ARGUMENT;
	is->argument = (unsigned)number;
	*rest = after;
	return 0;
}

/* `stack` is an action too, but no comparison follows that. */
static bool take_depth(struct cw_span *rest)
{
	struct cw_span after = *rest;

	if (take_token(&after, "stack") && starts_with_comparison(after))
		return take_token(rest, "stack");
	return take_token(rest, "depth");
}

/* Under the command lock: the variables of the probe that the trigger is for, if any. */
static struct cw_span variables;

/* A variable may be called as an action is, but no operator follows that. */
static bool take_variable(struct cw_span *rest, struct cw_condition *is)
{
	struct cw_span names = variables;
	struct cw_span after = *rest;
	struct cw_span token;
	struct cw_span name;

	next_token(&after, &token);
	for (unsigned number = 1; cw_next_word(&names, &name); number++) {
		struct cw_span next = after;

		if (cw_spans_equal(name, token) &&
		    (starts_with_comparison(next) || take_token(&next, "&"))) {
			*is = (struct cw_condition){ .subject = CW_ON_ARGUMENT,
						     .argument = number };
			*rest = after;
			return true;
		}
	}
	return false;
}

static int parse_subject(struct cw_span *rest, struct cw_condition *is)
{
	if (CW_PROBES && take_variable(rest, is))
		return 0;
	if (starts_with_comparison(*rest))
		is->subject = CW_ON_DURATION;
	else if (take_token(rest, "ret"))
		is->subject = CW_ON_RESULT;
	else if (take_depth(rest))
		is->subject = CW_ON_DEPTH;
	else
		return parse_argument(rest, is);
	return 0;
}

static int parse_mask(struct cw_span *rest, struct cw_condition *is)
{
	struct cw_span token;
	int64_t mask = 0;
	int error;

	next_token(rest, &token);
	error = cw_parse_integer(token, &mask);
	is->mask = (uint64_t)mask;
	return error ?: mask ? 0 : cw_reject(token, "a mask of 0 leaves nothing to compare");
}

/* A time or a size may be two words, and ends at an `&&` even without a blank. */
static int parse_quantity(struct cw_span *rest, struct cw_condition *is)
{
	struct cw_span words = { rest->start, cw_span_find(*rest, '&') };
	uint64_t ns = 0;
	size_t bytes = 0;
	int error = is->subject == CW_ON_DEPTH ? cw_take_size(&words, &bytes)
					       : cw_take_time(&words, &ns);

	is->operand = (int64_t)(ns + bytes);
	rest->start = words.start;
	return error;
}

static int parse_condition(struct cw_span *rest, struct cw_condition *is)
{
	struct cw_span token;
	int result = parse_subject(rest, is);
	bool is_value = is->subject == CW_ON_RESULT || is->subject == CW_ON_ARGUMENT;

	if (!result && is_value && take_token(rest, "&"))
		result = parse_mask(rest, is);
	if (result || is->subject == CW_ON_CALL)
		return result;
	/* A mask by itself asks whether any of its bits is set. */
	is->comparison = CW_NOT_EQUAL;
	if (is->mask && !starts_with_comparison(*rest))
		return 0;

	next_token(rest, &token);
	result = cw_parse_choice(token, comparisons);
	if (result < 0)
		return result;
	is->comparison = (enum cw_comparison)result;
	if (!is_value)
		return parse_quantity(rest, is);
	next_token(rest, &token);
	return parse_operand(token, is);
}

static int parse_conditions(struct cw_span *rest, struct cw_trigger *trigger)
{
	struct cw_condition first = { .subject = CW_ON_CALL };
	int error = parse_condition(rest, &first);

	*trigger = (struct cw_trigger){ first.subject, first.argument, first.comparison,
					first.operand, .mask = first.mask };
	for (size_t i = 0; !error && first.subject && take_token(rest, "&&"); i++) {
		const char *place = rest->start;

		if (i == CW_COUNT(trigger->also))
			return cw_reject_at(place, "a trigger takes at most %u conditions",
					    CW_MAX_CONDITIONS);
		error = parse_condition(rest, &trigger->also[i]);
		if (!error && trigger->also[i].subject == CW_ON_CALL)
			return cw_reject_at(place, "a condition must follow '&&'");
	}
	return error;
}

static int parse_action(struct cw_span rest, struct cw_trigger *trigger)
{
	struct cw_span option;
	struct cw_span word;
	uint64_t count = 0;
	int error = 0;
	int action;

	cw_next_word(&rest, &word);
	action = cw_parse_choice(word, actions);
	if (action < 0)
		return action;
	trigger->action = (enum cw_action)action;

	while (!error && cw_next_word(&rest, &option)) {
		if (cw_word_is(option, "--count")) {
			cw_next_word(&rest, &word);
			error = cw_parse_number(word, UINT32_MAX, &count);
		} else if (cw_word_is(option, "--after") && action == CW_ACTION_FREEZE) {
			error = cw_take_time(&rest, &trigger->after_ns);
		} else {
			error = cw_unknown_option(option);
		}
	}
	trigger->count = (unsigned)count;
	return error;
}

static int run_remove(struct cw_span rest)
{
	struct cw_span word;
	uint64_t number = 0;
	int error;

	cw_next_word(&rest, &word);
	error = cw_word_is(word, "all") ? 0 : cw_parse_number(word, INT32_MAX, &number);
	error = error ?: cw_expect_end(rest) ?: cw_trigger_remove((int)number);
	return error == CW_ENOMATCH ? cw_blame(word.start, error) : error;
}

/* A further pattern is told from a condition or an action by its ! or by a comma before it. */
static void take_more_patterns(struct cw_span *rest, struct cw_span *patterns)
{
	struct cw_span after = *rest;
	struct cw_span word;

	while (cw_next_word(&after, &word) &&
	       (patterns->end[-1] == ',' ||
		(cw_take_prefix(&word, "!") && !cw_take_prefix(&word, "=")))) {
		patterns->end = word.end;
		*rest = after;
	}
}

static int parse_and_set(struct cw_span patterns, struct cw_span rest)
{
	struct cw_trigger trigger = { .subject = CW_ON_CALL };

#if CW_PROBES
	variables = cw_probe_variables(patterns);
#endif
	return parse_conditions(&rest, &trigger) ?: parse_action(rest, &trigger)
		?: cw_trigger_set(patterns, &trigger);
}

int cw_run_trigger(struct cw_span rest)
{
	struct cw_span patterns;
	int result;

	if (!cw_next_word(&rest, &patterns) || cw_word_is(patterns, "--list"))
		return cw_expect_end(rest) ?: cw_trigger_list();
	if (cw_word_is(patterns, "--remove"))
		return run_remove(rest);
	if (*patterns.start == '-')
		return cw_unknown_option(patterns);

	take_more_patterns(&rest, &patterns);
	result = cw_lock() ?: cw_unlock(parse_and_set(patterns, rest));
	return result < 0 ? result : 0;
}
