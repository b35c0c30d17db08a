/* plan.c: writes and reads the plan of a probe. */
#include "format/plan.h"
#include "format/wire.h"

#define DIGIT_BITS   5
#define MORE	     (1u << DIGIT_BITS)
#define CHECK_DIGITS 4
#define CHECK_MASK   ((1u << CHECK_DIGITS * DIGIT_BITS) - 1)

static const char digits[] = CW_BASE64_DIGITS;

static uint64_t read_number(struct cw_plan *plan)
{
	const struct cw_span all = { digits, digits + sizeof(digits) - 1 };
	uint64_t number = 0;

	for (unsigned shift = 0; shift < 64 && cw_span_size(plan->in); shift += DIGIT_BITS) {
		size_t digit = (size_t)(cw_span_find(all, *plan->in.start++) - digits);

		number |= (uint64_t)(digit % MORE) << shift;
		if (digit < MORE)
			return number;
	}
	plan->is_damaged = true;
	return 0;
}

/* Gives the number that was written or read. One that is read must not be above `most`. */
static uint64_t pass(struct cw_plan *plan, uint64_t number, uint64_t most)
{
	if (!plan->out) {
		number = read_number(plan);
		plan->is_damaged |= number > most;
		return number > most ? 0 : number;
	}
	for (uint64_t rest = number;; rest /= MORE) {
		*plan->out++ = digits[rest % MORE | (rest < MORE ? 0 : MORE)];
		if (rest < MORE)
			return number;
	}
}

static int64_t pass_signed(struct cw_plan *plan, int64_t number)
{
	uint64_t folded = pass(plan, (uint64_t)number << 1 ^ (uint64_t)(number >> 63), UINT64_MAX);

	return (int64_t)(folded >> 1 ^ -(folded & 1));
}

static uint8_t pass_base(struct cw_plan *plan, uint8_t base)
{
	return (uint8_t)pass(plan, base, CW_BASES - 1);
}

static void pass_code(struct cw_plan *plan, struct cw_insn_bytes *code)
{
	code->size = (uint8_t)pass(plan, code->size, CW_MAX_INSN_SIZE);
	for (size_t done = 0; done < code->size; done += sizeof(uint64_t)) {
		size_t part =
			code->size - done < sizeof(uint64_t) ? code->size - done : sizeof(uint64_t);
		uint64_t word = 0;

		__builtin_memcpy(&word, code->bytes + done, part);
		word = pass(plan, word, UINT64_MAX);
		__builtin_memcpy(code->bytes + done, &word, part);
	}
}

static bool is_plain_copy(const struct cw_step *step)
{
	bool is_same = step->code.size == step->original.size;

	for (size_t i = 0; i < step->code.size; i++)
		is_same &= step->code.bytes[i] == step->original.bytes[i];
	return is_same && !step->distance_at && !step->branches && !step->sets;
}

static void pass_step(struct cw_plan *plan, struct cw_step *step)
{
	pass_code(plan, &step->original);
	if (pass(plan, is_plain_copy(step), true)) {
		step->code = step->original;
		return;
	}
	pass_code(plan, &step->code);
	step->distance_at =
		(uint8_t)pass(plan, step->distance_at, CW_MAX_INSN_SIZE - sizeof(int32_t));
	step->branches = pass(plan, step->branches, true);
	step->sets = pass_base(plan, step->sets);
	step->base = pass_base(plan, step->base);
	step->value = pass_signed(plan, step->value);
	step->target = pass_signed(plan, step->target);
}

void cw_plan_pass_point(struct cw_plan *plan, struct cw_plan_point *point)
{
	if (!plan->out)
		*point = (struct cw_plan_point){ 0 };
	plan->offset +=
		(uint32_t)pass(plan, point->offset - plan->offset, UINT32_MAX - plan->offset);
	point->offset = plan->offset;
	pass_step(plan, &point->step);
	for (size_t i = 0; i < plan->head.variables; i++) {
		struct cw_variable *variable = &point->variables[i];

		variable->base = pass_base(plan, variable->base);
		if (variable->base == CW_BASE_NONE)
			continue;
		variable->offset = (int32_t)pass_signed(plan, variable->offset);
		variable->size = (uint8_t)pass(plan, variable->size, sizeof(uint64_t));
	}
}

void cw_plan_pass_head(struct cw_plan *plan)
{
	struct cw_plan_head *head = &plan->head;

	head->build = (uint32_t)pass(plan, head->build, CHECK_MASK);
	head->points = (uint32_t)pass(plan, head->points, UINT16_MAX);
	head->variables = (uint32_t)pass(plan, head->variables, CW_MAX_VARIABLES);
	head->types = (uint32_t)pass(plan, head->types, CW_NAME_TYPES_MASK);
}

uint32_t cw_plan_build(const uint8_t *build_id, size_t size)
{
	return cw_crc32(build_id, size < sizeof(uint64_t) ? size : sizeof(uint64_t)) & CHECK_MASK;
}

static void write_checksum(char out[CHECK_DIGITS], struct cw_span text)
{
	uint32_t crc = cw_crc32((const uint8_t *)text.start, cw_span_size(text));

	for (size_t i = 0; i < CHECK_DIGITS; i++, crc /= MORE)
		out[i] = digits[crc % MORE];
}

void cw_plan_seal(struct cw_plan *plan, const char *start)
{
	write_checksum(plan->out, (struct cw_span){ start, plan->out });
	plan->out += CHECK_DIGITS;
}

struct cw_plan cw_plan_open(struct cw_span word)
{
	struct cw_plan plan = { .is_damaged = true };
	char checksum[CHECK_DIGITS];

	if (cw_span_size(word) <= CHECK_DIGITS)
		return plan;
	plan.in = (struct cw_span){ word.start + 1, word.end - CHECK_DIGITS };
	write_checksum(checksum, plan.in);
	plan.is_damaged = !cw_spans_equal((struct cw_span){ checksum, checksum + CHECK_DIGITS },
					  (struct cw_span){ plan.in.end, word.end });
	cw_plan_pass_head(&plan);
	return plan;
}
