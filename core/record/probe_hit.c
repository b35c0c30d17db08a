/* probe_hit.c: what runs at a probe's breakpoint, in any context, with interrupts masked. */
#include <callwake/probe.h>

#include "base/assert.h"
#include "hook/dispatch.h"
#include "record/probe.h"
#include "record/ring.h"
#include "record/trigger.h"

#if CW_PROBES

static bool read_base(uint8_t base, const struct cw_probe_regs *regs, uint64_t *value)
{
	uint64_t floats[CW_FLOAT_REGISTERS];

	*value = base == CW_BASE_TEXT ? (uintptr_t)cw_image.text_start : 0;
	if (base >= CW_BASE_REGISTER && base < CW_BASE_REGISTER + CW_GENERAL_REGISTERS)
		*value = regs->reg[base - CW_BASE_REGISTER];
	else if (base >= CW_BASE_FLOAT && cw_system.port->fp != CW_FP_NONE &&
		 cw_isa_read_all_floats(floats))
		*value = floats[base - CW_BASE_FLOAT];
	else
		return base == CW_BASE_TEXT || base == CW_BASE_ZERO;
	return true;
}

/* In a prologue, debug information may go by a frame pointer that is not set yet. */
static bool is_readable(uintptr_t address, size_t size)
{
	bool (*is_stack)(uintptr_t) = cw_system.port->is_stack;
	uintptr_t first = address & -sizeof(uintptr_t);
	uintptr_t last = (address + size - 1) & -sizeof(uintptr_t);

	return is_stack && is_stack(first) && (last == first || is_stack(last));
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
	if (variable.base != CW_BASE_TEXT && !is_readable(address, variable.size))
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

__attribute__((noinline)) static void do_the_rest(const struct cw_watch *watch,
						  struct cw_probe_regs *regs, bool is_recorded)
{
	struct cw_probe *probe = watch->probe;
	struct cw_probe_pass pass;

	pass.pc = regs->pc;
	pass.fp = regs->reg[CW_FRAME_POINTER];
	pass.types = probe->types;
	pass.present = 0;
	for (enum cw_value i = CW_VALUE_ARGUMENT; i < probe->variables; i++) {
		if (!read_variable(watch->variables[i], regs, &pass.values[i]))
			continue;
		pass.present |= 1u << i;
		if (is_recorded)
			cw_ring_add_value(cw_this_cpu(), i, pass.values[i]);
	}
	if (cw_load(&probe->triggers))
		cw_triggers_test_pass(&probe->triggers, &pass);
	if (!CW_PRODUCTION && cw_load(&probe->callback))
		call_back(probe, regs);
}

/* As a trampoline does it: an event below the limit changes none of the ring's counts. */
static bool record(struct cw_cpu *cpu, uint32_t what, uint32_t detail)
{
	struct cw_ring *ring = cpu->ring;
	struct cw_slot *slot = ring->next;

	if (slot >= cw_load(&ring->limit) || cw_load(&ring->thread) != cpu->thread->id) {
		cw_ring_catch_up(cpu);
		return cw_ring_put(cpu, what, detail);
	}
	*slot = (struct cw_slot){ cw_clock(), what, detail };
	/* [hit-committed] Pairs with the acquire in cw_ring_newest_end(). */
	cw_store_release(&ring->next, slot + 1);
	return true;
}

static void serve(const struct cw_watch *watch, struct cw_cpu *cpu, struct cw_probe_regs *regs)
{
	struct cw_probe *probe = watch->probe;
	bool is_recorded;

	if (!(cw_load(&cw_stops) & CW_STOPS_BY_USER))
		cw_add(&probe->total->hits, 1);
	is_recorded = record(cpu, probe->note, (uint32_t)regs->pc);
	if (probe->variables | cw_load(&probe->triggers) || cw_load(&probe->callback))
		do_the_rest(watch, regs, is_recorded);
}

bool cw_probe_hit(struct cw_probe_regs *regs)
{
	struct cw_point *point = cw_point_at(regs->pc);
	struct cw_cpu *cpu;

	cw_assert_masked();
	if (!point)
		return cw_point_leave_slot(regs);
	cpu = cw_this_cpu();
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

#elif !CW_MICROCONTROLLER

bool cw_probe_hit(struct cw_probe_regs *regs)
{
	(void)regs;
	return false;
}

#endif
