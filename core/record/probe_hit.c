/* probe_hit.c: what runs at a probe's breakpoint, in any context, with interrupts masked. */
#include <callwake/probe.h>

#include "base/assert.h"
#include "hook/dispatch.h"
#include "hook/stack.h"
#include "record/probe.h"
#include "record/ring.h"
#include "record/trigger.h"

#if CW_PROBES

static bool read_base(uint8_t base, const struct cw_probe_regs *regs, uint64_t *value)
{
	uint64_t floats[CW_FLOAT_REGISTERS];

	*value = base == CW_BASE_TEXT ? (uintptr_t)cw_image.text_start : 0;
	if (cw_base_is_register(base))
		*value = regs->reg[base - CW_BASE_REGISTER];
	else if (base >= CW_BASE_FLOAT && cw_system.port->fp != CW_FP_NONE &&
		 cw_isa_read_all_floats(floats))
		*value = floats[base - CW_BASE_FLOAT];
	else
		return base == CW_BASE_TEXT || base == CW_BASE_ZERO;
	return true;
}

static bool read_variable(struct cw_variable variable, const struct cw_probe_regs *regs,
			  uint64_t *value)
{
	uintptr_t address;

	if (!read_base(variable.base, regs, value))
		return false;
	*value += (uint64_t)(int64_t)variable.offset;
	if (!variable.size)
		return true;
	address = (uintptr_t)*value;
	/* In a prologue, debug information may go by a frame pointer that is not set yet. */
	if (variable.base != CW_BASE_TEXT && !cw_stack_is_readable(address, variable.size))
		return false;
	/* Whole if it can be, as another CPU may be changing it. */
	if (address % variable.size)
		*value = cw_insn_read((const uint8_t *)address, variable.size);
	else
		*value = cw_text_read(address, variable.size);
	return true;
}

static void call_with_regs(struct cw_hook *hook, struct cw_probe_regs *regs)
{
	const struct cw_probe *probe = hook->data;
	/* [callback-found] Pairs with the release in attach(). */
	cw_probe_callback *callback = cw_load_acquire(&probe->callback);

	if (callback)
		callback(regs, probe->data);
}

static void call_back(struct cw_probe *probe, struct cw_probe_regs *regs)
{
	struct cw_thread *claimed = cw_hook_claim_callback();

	if (!claimed)
		return;
	/* So that commands are refused. */
	claimed->trap_depth++;
	cw_hook_call_saving_fp(&(struct cw_hook){ .data = probe }, regs,
			       (void (*)(void))call_with_regs);
	claimed->trap_depth--;
	cw_hook_release_callback(claimed);
}

static void count_hit(const struct cw_probe *probe)
{
	if (!(cw_load(&cw_stops) & CW_STOPS_BY_USER))
		cw_add(&probe->total->hits, 1);
}

/*
 * Writes a hit and its first `values` variables, which are in general registers, as a trampoline
 * would. False if the ring needs more care than that.
 */
static CW_FOLDS bool record_at_once(const struct cw_watch *watch, const struct cw_cpu *cpu,
				    const struct cw_probe_regs *regs, unsigned values)
{
	struct cw_ring *ring = cpu->ring;
	struct cw_slot *slot = ring->next;
	uint32_t changes;

	if (slot + values >= cw_load(&ring->limit) || cw_load(&ring->thread) != cpu->thread->id)
		return false;
	*slot++ = (struct cw_slot){ cw_clock(), watch->probe->note, (uint32_t)regs->pc };
	if (!values) {
		/* [hit-committed] Pairs with the acquire in cw_ring_newest_end(). */
		cw_store_release(&ring->next, slot);
		return true;
	}
	for (unsigned i = 0; i < values; i++) {
		const struct cw_variable *variable = &watch->variables[i];

		*slot++ = (struct cw_slot){ regs->reg[variable->base - CW_BASE_REGISTER] +
						    (uint64_t)variable->offset,
					    cw_note_word(CW_NOTE_WORD, CW_VALUE_ARGUMENT + i), 0 };
	}
	/* As in append(), `changes` is odd while the counts disagree. */
	changes = ring->changes;
	cw_store(&ring->changes, changes + 1);
	/* [values-counted] Pairs with the fence in count_made(). */
	cw_store_release(&ring->notes, ring->notes + values);
	/* [values-committed] Pairs with the acquire in cw_ring_newest_end(). */
	cw_store_release(&ring->next, slot);
	/* [hit-counted] Pairs with the acquire in count_made(). */
	cw_store_release(&ring->changes, changes + 2);
	return true;
}

static void serve(const struct cw_watch *watch, struct cw_cpu *cpu, struct cw_probe_regs *regs)
{
	struct cw_probe *probe = watch->probe;
	bool is_recorded = record_at_once(watch, cpu, regs, 0);
	struct cw_probe_pass pass;

	count_hit(probe);
	if (!is_recorded) {
		cw_ring_catch_up(cpu);
		is_recorded = cw_ring_put(cpu, probe->note, (uint32_t)regs->pc);
	}
	pass.pc = regs->pc;
	pass.fp = regs->reg[CW_FRAME_POINTER];
	pass.types = probe->types;
	pass.present = 0;
	for (enum cw_value i = CW_VALUE_ARGUMENT; i < probe->variables; i++) {
		if (!read_variable(watch->variables[i], regs, &pass.values[i]))
			continue;
		pass.present |= 1u << i;
		if (is_recorded)
			cw_ring_add_value(cpu, i, pass.values[i]);
	}
	if (cw_load(&probe->triggers))
		cw_triggers_test_pass(&probe->triggers, &pass);
	if (!CW_PRODUCTION && cw_load(&probe->callback))
		call_back(probe, regs);
}

/* Apart, so that the common hit does not save the registers that this needs. */
__attribute__((noinline)) static bool serve_all(struct cw_point *point, struct cw_cpu *cpu,
						struct cw_probe_regs *regs)
{
	for (struct cw_watch **link = &point->watches; cpu->lanes;) {
		/* [watch-found] Pairs with the release in add_watch(). */
		struct cw_watch *watch = cw_load_acquire(link);

		if (!watch)
			break;
		serve(watch, cpu, regs);
		if (regs->pc != point->at)
			return true;
		link = &watch->next;
	}
	cw_point_step(point, regs);
	return true;
}

/* The common hit: a point's only probe has nothing to do but record registers. */
static bool only_records(const struct cw_watch *watch)
{
	return watch && watch->is_in_registers && !cw_load(&watch->next) &&
	       !cw_load(&watch->probe->triggers) && !cw_load(&watch->probe->callback);
}

bool cw_probe_hit(struct cw_probe_regs *regs)
{
	struct cw_point *point = cw_point_at(regs->pc);
	const struct cw_watch *watch;
	struct cw_cpu *cpu;

	cw_assert_masked();
	if (!point)
		return cw_point_leave_slot(regs);
	cpu = cw_this_cpu();
	/* [first-watch-found] Pairs with the release in add_watch(). */
	watch = cw_load_acquire(&point->watches);
	if (!cpu->lanes || !only_records(watch) ||
	    !record_at_once(watch, cpu, regs, watch->probe->variables))
		return serve_all(point, cpu, regs);
	count_hit(watch->probe);
	cw_point_step(point, regs);
	return true;
}

#elif !CW_MICROCONTROLLER

bool cw_probe_hit(struct cw_probe_regs *regs)
{
	(void)regs;
	return false;
}

#endif
