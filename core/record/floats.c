/*
 * floats.c: records floating-point arguments and results.
 *
 * The return trampoline ends a call without C if it can. So a function with floats gets one more
 * frame on top, of a kind that it leaves to C, and under that the arguments of a held call.
 */
#include "record/filter.h"
#include "record/floats.h"
#include "record/ring.h"

#define WORDS_PER_FLOAT (UINTPTR_MAX < UINT64_MAX ? 2u : 1u)

union registers {
	uint64_t floats[CW_MAX_ARGUMENTS];
	uintptr_t words[CW_MAX_ARGUMENTS * WORDS_PER_FLOAT + CW_SAVED_WORDS];
};

static bool read_floats(union registers *registers)
{
	return cw_system.port->fp != CW_FP_NONE && cw_isa_read_floats(registers->floats);
}

static size_t frames_of_words(uint64_t scope)
{
	size_t words =
		cw_scope_holds_calls(scope) ? cw_scope_arguments(scope) * WORDS_PER_FLOAT : 0;

	return (words + CW_SAVED_WORDS - 1) / CW_SAVED_WORDS;
}

size_t cw_floats_frames(uint64_t scope)
{
	return frames_of_words(scope) + 1;
}

/* Each frame of words has a serial number of 1 if there were floats to keep. */
void cw_floats_hook_return(struct cw_thread *thread, struct cw_regs *regs, uint64_t scope)
{
	struct cw_frame *first = thread->top + 1;
	struct cw_frame *top = cw_return_reserve(thread, cw_floats_frames(scope));
	union registers registers = { 0 };
	bool has_floats = first < top && read_floats(&registers);

	for (struct cw_frame *frame = first; frame < top; frame++)
		cw_return_keep_words(frame, &registers.words[(frame - first) * CW_SAVED_WORDS],
				     has_floats);
	top->data = CW_AWAITS_FLOAT;
	cw_return_hook(top, CW_FRAME_CALLBACK, regs, regs->pc);
}

static void add_arguments(struct cw_cpu *cpu, const union registers *registers, uint64_t scope)
{
	for (size_t i = 0; i < cw_scope_arguments(scope); i++)
		cw_ring_add_value(cpu, CW_VALUE_FLOAT, registers->floats[i]);
}

void cw_floats_add_arguments(struct cw_cpu *cpu, uint64_t scope)
{
	union registers registers;

	if (cw_scope_arguments(scope) && read_floats(&registers))
		add_arguments(cpu, &registers, scope);
}

void cw_floats_add_held(struct cw_cpu *cpu, const struct cw_frame *held, uint64_t scope)
{
	const struct cw_frame *top = held + cw_floats_frames(scope);
	union registers registers = { 0 };

	if (top > cpu->thread->top || cw_frame_kind(top) != CW_FRAME_CALLBACK ||
	    top->data != CW_AWAITS_FLOAT || top->site != held->site || !frames_of_words(scope) ||
	    !cw_frame_serial(held + 1))
		return;
	for (size_t i = 0; i < frames_of_words(scope) * CW_SAVED_WORDS; i++)
		registers.words[i] =
			cw_frame_word(held + 1 + i / CW_SAVED_WORDS, i % CW_SAVED_WORDS);
	add_arguments(cpu, &registers, scope);
}

/* A 32-bit CPU without an FPU returns a double in two registers, which are saved side by side. */
void cw_floats_add_result(struct cw_cpu *cpu, const uintptr_t *result)
{
	union registers registers;

	if (read_floats(&registers))
		cw_ring_add_value(cpu, CW_VALUE_FLOAT_RESULT, registers.floats[0]);
	else if (WORDS_PER_FLOAT == 2)
		cw_ring_add_value(cpu, CW_VALUE_FLOAT_RESULT,
				  (uint64_t)result[1] << 32 | result[0]);
}
