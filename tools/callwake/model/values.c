/* values.c: prints recorded arguments and results by their DWARF types. */
#include <ctype.h>
#include <dwarf.h>
#include <float.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/message.h"
#include "image/signature.h"
#include "model/probes.h"
#include "model/values.h"

#define STRING_SHOWN  32
#define ARGUMENT_BITS ((1u << CW_MAX_ARGUMENTS) - 1)

/* Drops the bits of a register that lie beyond the value's type, and extends its sign. */
static uint64_t fit(const struct parameter *parameter, uint64_t bits)
{
	unsigned junk = parameter->size && parameter->size < 8 ? 64 - 8 * parameter->size : 0;

	bits <<= junk;
	return parameter->is_signed ? (uint64_t)((int64_t)bits >> junk) : bits >> junk;
}

static const char *enumerator_of(const struct parameter *parameter, uint64_t value)
{
	Dwarf_Die type = parameter->type;
	Dwarf_Attribute attribute;
	Dwarf_Word number;
	Dwarf_Die die;

	for (int ended = dwarf_child(&type, &die); !ended; ended = dwarf_siblingof(&die, &die)) {
		if (!dwarf_formudata(dwarf_attr(&die, DW_AT_const_value, &attribute), &number) &&
		    fit(parameter, number) == value)
			return dwarf_diename(&die);
	}
	return NULL;
}

static void format_string(const char *string, char *text)
{
	size_t shown = 0;

	*text++ = '"';
	for (; string[shown] && shown < STRING_SHOWN; shown++) {
		if (string[shown] == '\n' || string[shown] == '"' || string[shown] == '\\')
			*text++ = '\\';
		if (isprint((unsigned char)string[shown]))
			*text++ = string[shown];
		else
			*text++ = string[shown] == '\n' ? 'n' : '?';
	}
	snprintf(text, sizeof("\"..."), string[shown] ? "\"..." : "\"");
}

/* Few variables are ever shown, so each is demangled when it first is. */
static const char *variable_name(const struct function *variable)
{
	if (!variable->full_name)
		demangle((struct function *)variable);
	return variable->full_name;
}

static void format_pointer(const struct dump *dump, enum shape shape, uint64_t value, char *text)
{
	uint64_t address = value - dump->text_start + dump->image->text_start;
	const char *string = shape == SHAPE_STRING ? image_string(dump->image, address) : NULL;
	const struct function *function = image_function_at(dump->image, address);
	const struct function *variable = image_variable_at(dump->image, address);

	if (!value)
		snprintf(text, VALUE_SIZE, "NULL");
	else if (string)
		format_string(string, text);
	else if (function && function->address == address)
		snprintf(text, VALUE_SIZE, "%s", function->name);
	else if (variable)
		snprintf(text, VALUE_SIZE, address == variable->address ? "&%s" : "&%s+%lu",
			 variable_name(variable), address - variable->address);
	else
		snprintf(text, VALUE_SIZE, "0x%lx", value);
}

void format_object(const struct dump *dump, const struct event *event, char text[VALUE_SIZE])
{
	format_pointer(dump, SHAPE_POINTER, cw_extra(event->extras, CW_VALUE_USER), text);
	if (*text == '&')
		memmove(text, text + 1, strlen(text));
}

void format_place(const struct dump *dump, const struct event *event, char text[VALUE_SIZE])
{
	const struct cw_probe_total *probe = dump_probe(dump, event->number);

	if (probe)
		snprintf(text, VALUE_SIZE, "%.*s", (int)strcspn(probe->text, " "), probe->text);
	else
		snprintf(text, VALUE_SIZE, "%u at 0x%lx", event->number, event->probed);
}

/* With the fewest digits that tell it from its neighbours. */
static void format_float(unsigned size, uint64_t bits, char *text)
{
	double wide;
	float narrow;

	memcpy(&wide, &bits, sizeof(wide));
	memcpy(&narrow, &bits, sizeof(narrow));
	for (int digits = FLT_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
		snprintf(text, VALUE_SIZE, "%.*g", digits, size == sizeof(narrow) ? narrow : wide);
		if (size == sizeof(narrow) ? strtof(text, NULL) == narrow
					   : strtod(text, NULL) == wide)
			return;
	}
}

static void format_value(const struct dump *dump, const struct parameter *parameter, uint64_t bits,
			 char *text)
{
	uint64_t value = fit(parameter, bits);
	const char *word = parameter->shape == SHAPE_ENUM ? enumerator_of(parameter, value) : NULL;

	if (parameter->shape == SHAPE_BOOL)
		word = value ? "true" : "false";
	if (word)
		snprintf(text, VALUE_SIZE, "%s", word);
	else if (parameter->shape == SHAPE_FLOAT)
		format_float(parameter->size, bits, text);
	else if (parameter->shape == SHAPE_POINTER || parameter->shape == SHAPE_STRING)
		format_pointer(dump, parameter->shape, value, text);
	else if (parameter->shape == SHAPE_CHAR && value < 0x7f && value >= ' ')
		snprintf(text, VALUE_SIZE, "'%c'", (char)value);
	else
		snprintf(text, VALUE_SIZE, parameter->is_signed ? "%ld" : "%lu", value);
}

static void describe_registers(const struct cw_extras *extras, value_taker *take, void *context)
{
	for (enum cw_value which = 0; which < CW_MAX_ARGUMENTS; which++) {
		char text[VALUE_SIZE];
		char name[16];

		if (!cw_extras_have(extras, which))
			continue;
		snprintf(name, sizeof(name), "arg%u", which + 1);
		cw_format_value(text, sizeof(text), CW_TYPE_UNKNOWN, extras->values[which]);
		take(name, text, context);
	}
}

/* The first time that there is none, it says why. */
static const struct signature *signature_for(const struct dump *dump, const struct event *event)
{
	const struct function *function = dump_function(dump, event->function);
	const struct signature *signature = signature_of(dump->image, function);
	static const char *reason;

	if (!signature && !reason && (reason = why_no_signature(dump->image, function)))
		warn("values of %s are shown as registers: %s", function->name, reason);
	return signature;
}

/* False if its registers were not recorded. */
static bool find_argument(const struct dump *dump, const struct parameter *parameter,
			  const struct cw_extras *extras, uint64_t *bits)
{
	bool is_apart = parameter->float_byte != NO_REGISTER;
	bool is_pair = !is_apart && parameter->size > dump->image->word_size;
	int which = is_apart ? CW_VALUE_FLOAT + parameter->float_byte / 8 : parameter->place;

	if (which == NO_REGISTER || !cw_extras_have(extras, (unsigned)which) ||
	    (is_pair && !cw_extras_have(extras, (unsigned)which + 1)))
		return false;
	*bits = extras->values[which] >> (is_apart ? parameter->float_byte % 8 * 8 : 0);
	if (is_pair)
		*bits |= extras->values[which + 1] << 32;
	return true;
}

static void describe_variables(const struct dump *dump, const struct event *event,
			       value_taker *take, void *context)
{
	const struct probed *probed = probed_by(dump, event);

	if (!probed)
		describe_registers(event->extras, take, context);
	for (unsigned i = 0; probed && probed->names[i]; i++) {
		const struct variable *variable = &probed->variables[i];
		bool is_there = cw_extras_have(event->extras, i);
		char text[VALUE_SIZE];

		if (is_there)
			format_value(dump, &variable->type, event->extras->values[i], text);
		take(probed->names[i], is_there ? text : variable->excuse ?: NOT_CAPTURED, context);
	}
}

void describe_arguments(const struct dump *dump, const struct event *event, value_taker *take,
			void *context)
{
	const struct cw_extras *extras = event->extras;
	bool wants_all = event_begins_call(event);
	const struct signature *signature;

	if (event->kind == CW_LINE_PROBE)
		describe_variables(dump, event, take, context);
	if (event->kind == CW_LINE_PROBE || !(extras->present & ARGUMENT_BITS))
		return;
	signature = signature_for(dump, event);
	if (!signature || signature->is_changed) {
		describe_registers(extras, take, context);
		if (signature)
			take(NULL, "registers: the optimiser changed the arguments", context);
		return;
	}

	for (size_t i = 0; i < signature->count; i++) {
		const struct parameter *parameter = &signature->parameters[i];
		uint64_t bits = 0;
		bool is_there = find_argument(dump, parameter, extras, &bits);
		char text[VALUE_SIZE] = NOT_CAPTURED;

		if (is_there && parameter->is_unused)
			snprintf(text, sizeof(text), OPTIMISED_OUT);
		else if (is_there)
			format_value(dump, parameter, bits, text);
		if (is_there || wants_all)
			take(parameter->name ?: "_", text, context);
	}
	if (signature->is_variadic && wants_all)
		take("...", NOT_CAPTURED, context);
}

struct list {
	char *text;
	size_t size;
};

static void append_argument(const char *name, const char *text, void *context)
{
	struct list *list = context;
	size_t length = strlen(list->text);

	if (name)
		snprintf(list->text + length, list->size - length, "%s%s=%s", length ? ", " : "",
			 name, text);
	else
		snprintf(list->text + length, list->size - length, " /* %s */", text);
}

void format_arguments(const struct dump *dump, const struct event *event, char *text, size_t size)
{
	*text = '\0';
	describe_arguments(dump, event, append_argument, &(struct list){ text, size });
}

void format_result(const struct dump *dump, const struct event *event, char text[VALUE_SIZE])
{
	uint64_t bits = cw_extra(event->extras, CW_VALUE_RESULT);
	const struct signature *signature;
	size_t length;

	*text = '\0';
	if (!cw_extras_have(event->extras, CW_VALUE_RESULT))
		return;
	signature = signature_for(dump, event);
	if (!signature)
		cw_format_value(text, VALUE_SIZE, CW_TYPE_UNKNOWN, bits);
	else if (signature->result.shape == SHAPE_FLOAT &&
		 cw_extras_have(event->extras, CW_VALUE_FLOAT_RESULT))
		format_float(signature->result.size, event->extras->values[CW_VALUE_FLOAT_RESULT],
			     text);
	else if (signature->result.place != NO_REGISTER)
		format_value(dump, &signature->result, bits, text);
	else if (signature->result.shape != SHAPE_VOID)
		snprintf(text, VALUE_SIZE, NOT_CAPTURED);

	length = strlen(text);
	if (length && signature && signature->is_changed)
		snprintf(text + length, VALUE_SIZE - length, ", unless the optimiser dropped it");
}
