/* extra.c: the text and stacks that follow a record, and the marks made of them. */
#include "base/atomic.h"
#include "base/system.h"
#include "record/ring.h"

void cw_ring_add_text(struct cw_cpu *cpu, const char *text)
{
	for (size_t done = 0; text && text[done] && done < CW_MAX_TEXT;) {
		uint64_t bytes = 0;

		for (size_t i = 0; i < CW_TEXT_PER_NOTE && text[done]; i++)
			bytes |= (uint64_t)(uint8_t)text[done++] << 8 * i;
		cw_ring_note(cpu, CW_NOTE_TEXT, bytes & 0xffffff, (uint32_t)(bytes >> 24));
	}
}

void cw_ring_add_stack(struct cw_cpu *cpu, const struct cw_stack *stack)
{
	for (size_t i = 0; i < stack->depth; i++)
		cw_ring_note(cpu, CW_NOTE_STACK, CW_STACK_FRAME, (uint32_t)stack->addresses[i]);
	if (stack->may_miss_a_caller)
		cw_ring_note(cpu, CW_NOTE_STACK, CW_STACK_MAY_MISS_A_CALLER, 0);
	if (stack->cut_short)
		cw_ring_note(cpu, CW_NOTE_STACK, CW_STACK_CUT_SHORT, 0);
}

void cw_record_mark(enum cw_mark_kind kind, const char *name, bool has_value, int64_t value)
{
	uintptr_t irq = cw_irq_save();
	struct cw_cpu *cpu = cw_system.port ? cw_this_cpu() : NULL;

	if (cpu && cpu->lanes) {
		cw_ring_catch_up(cpu);
		if (cw_ring_note(cpu, CW_NOTE_MARK, kind, 0)) {
			cw_ring_add_text(cpu, name);
			if (has_value)
				cw_ring_add_value(cpu, CW_VALUE_USER, (uint64_t)value);
		}
	}
	cw_irq_restore(irq);
}
