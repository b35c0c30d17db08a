/* trigger.c: the `trigger` command. */
#include "base/error.h"
#include "base/lock.h"
#include "base/print.h"
#include "base/system.h"
#include "console/command.h"
#include "console/parse.h"
#include "format/printf.h"
#include "format/span.h"
#include "record/trigger.h"
#include "symbol/trigger.h"

/* Each in the order of its enum. */
static const char *const comparisons[] = { "<", "<=", "==", "!=", ">=", ">", NULL };
static const char *const actions[] = { "freeze", "pause", "resume", "stack", "dump", NULL };

static void format_condition(char *text, size_t size, const struct cw_trigger *is)
{
	const char *comparison = comparisons[is->comparison];

	if (is->subject == CW_ON_DURATION)
		cw_format(text, size, " %s %" CW_PRId64 ".%03uus", comparison, is->operand / 1000,
			  (unsigned)(is->operand % 1000));
	else if (is->subject == CW_ON_RESULT)
		cw_format(text, size, " ret %s %" CW_PRId64, comparison, is->operand);
	else if (is->subject == CW_ON_ARGUMENT)
		cw_format(text, size, " arg%u %s %" CW_PRId64, is->argument, comparison,
			  is->operand);
}

static int list(void)
{
	struct cw_trigger_state state = { .number = 0 };

	while (cw_trigger_next(&state)) {
		const struct cw_trigger *is = state.is;
		char condition[48] = "";
		char after[40] = "";
		char count[24] = "";
		char missed[64] = "";

		format_condition(condition, sizeof(condition), is);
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

/* A run of operator characters, or of others: `ret<0` is three tokens, as `ret < 0` is. */
static bool next_token(struct cw_span *rest, struct cw_span *token)
{
	const char *end;

	if (!cw_next_word(rest, token))
		return false;
	for (end = token->start;
	     end < token->end && is_operator(*end) == is_operator(*token->start);)
		end++;
	token->end = end;
	rest->start = end;
	return true;
}

/* A number with the top bit set would be taken for a negative one. */
static int parse_operand(struct cw_span word, struct cw_trigger *trigger)
{
	bool orders = trigger->comparison != CW_EQUAL && trigger->comparison != CW_NOT_EQUAL;
	int error = cw_parse_integer(word, &trigger->operand);

	if (!error && orders && trigger->operand < 0 && *word.start != '-')
		return cw_reject(word,
				 "64-bit values are ordered as signed ones, so this is %" CW_PRId64,
				 trigger->operand);
	return error;
}

static int parse_condition(struct cw_span *rest, struct cw_trigger *trigger)
{
	struct cw_span after = *rest;
	struct cw_span token;
	struct cw_span digits;
	uint64_t number = 0;
	int result;

	if (!next_token(&after, &token))
		return 0;
	digits = (struct cw_span){ token.start + (cw_span_size(token) < 3 ? 0 : 3), token.end };
	if (cw_word_is(token, "ret")) {
		trigger->subject = CW_ON_RESULT;
	} else if (cw_word_is((struct cw_span){ token.start, digits.start }, "arg")) {
		trigger->subject = CW_ON_ARGUMENT;
		if (cw_parse_number(digits, CW_COUNT(((struct cw_regs *)0)->arg), &number))
			return CW_EINVAL;
		trigger->argument = (unsigned)number;
	} else if (is_operator(*token.start)) {
		trigger->subject = CW_ON_DURATION;
		after = *rest;
	} else {
		return 0;
	}

	*rest = after;
	next_token(rest, &token);
	result = cw_parse_choice(token, comparisons);
	if (result < 0)
		return result;
	trigger->comparison = (enum cw_comparison)result;
	if (trigger->subject != CW_ON_DURATION) {
		next_token(rest, &token);
		return parse_operand(token, trigger);
	}
	result = cw_take_time(rest, &number);
	trigger->operand = (int64_t)number;
	return result;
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

int cw_run_trigger(struct cw_span rest)
{
	struct cw_trigger trigger = { .subject = CW_ON_CALL };
	struct cw_span patterns;
	int result;

	if (!cw_next_word(&rest, &patterns) || cw_word_is(patterns, "--list"))
		return cw_expect_end(rest) ?: cw_trigger_list();
	if (cw_word_is(patterns, "--remove"))
		return run_remove(rest);
	if (*patterns.start == '-')
		return cw_unknown_option(patterns);

	take_more_patterns(&rest, &patterns);
	result = parse_condition(&rest, &trigger) ?: parse_action(rest, &trigger);
	result = result ?: cw_lock() ?: cw_unlock(cw_trigger_set(patterns, &trigger));
	return result < 0 ? result : 0;
}
