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

/* In one access, as another CPU may be changing it. The size is 1, 2, 4 or 8. */
static CW_FOLDS uint64_t read_whole(uintptr_t address, size_t size)
{
	if (size == sizeof(uint64_t))
		return *(const volatile uint64_t *)address;
	if (size == sizeof(uint32_t))
		return *(const volatile uint32_t *)address;
	if (size == sizeof(uint16_t))
		return *(const volatile uint16_t *)address;
	return *(const volatile uint8_t *)address;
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
	/* By bytes if the size is no power of two, or the address no multiple of it. */
	if ((address | variable.size) & (variable.size - 1))
		*value = cw_insn_read((const uint8_t *)address, variable.size);
	else
		*value = read_whole(address, variable.size);
	return true;
}

/* For a plain variable. False if it takes more to know that it can be read, or to read it. */
static CW_FOLDS bool read_at_once(const struct cw_variable *variable, const struct cw_cpu *cpu,
				  const struct cw_probe_regs *regs, uint64_t *value)
{
	uintptr_t place =
		regs->reg[variable->base - CW_BASE_REGISTER] + (uintptr_t)variable->offset;
	size_t size = variable->size;

	if (size && (place & (size - 1) || !cw_is_on_own_stack(cpu->thread, place, size)))
		return false;
	*value = size ? read_whole(place, size) : place;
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

/* Whether a hit and its values can be written as a trampoline would, with no more care. */
static CW_FOLDS bool fits_at_once(const struct cw_cpu *cpu, size_t values)
{
	const struct cw_ring *ring = cpu->ring;

	return ring->next + values < cw_load(&ring->limit) &&
	       cw_load(&ring->thread) == cpu->thread->id;
}

/* Writes a hit that fits, and as many of `wanted` values as come at once. Returns how many. */
static CW_FOLDS size_t record_at_once(const struct cw_watch *watch, const struct cw_cpu *cpu,
				      const struct cw_probe_regs *regs, uint64_t time,
				      size_t wanted)
{
	struct cw_ring *ring = cpu->ring;
	struct cw_slot *slot = ring->next;
	uint32_t changes;
	uint64_t value;
	size_t count;

	*slot++ = (struct cw_slot){ time, watch->probe->note, (uint32_t)regs->pc };
	if (!wanted) {
		/* [hit-committed] Pairs with the acquire in cw_ring_newest_end(). */
		cw_store_release(&ring->next, slot);
		return 0;
	}
	for (count = 0; count < wanted; count++) {
		uint32_t what = cw_note_word(CW_NOTE_WORD, (uint32_t)(CW_VALUE_ARGUMENT + count));

		if (!read_at_once(&watch->variables[count], cpu, regs, &value))
			break;
		*slot++ = (struct cw_slot){ value, what, 0 };
	}
	/* As in append(), `changes` is odd while the counts disagree. */
	changes = ring->changes;
	cw_store(&ring->changes, changes + 1);
	/* [values-counted] Pairs with the fence in count_made(). */
	cw_store_release(&ring->notes, ring->notes + count);
	/* [values-committed] Pairs with the acquire in cw_ring_newest_end(). */
	cw_store_release(&ring->next, slot);
	/* [hit-counted] Pairs with the acquire in count_made(). */
	cw_store_release(&ring->changes, changes + 2);
	return count;
}

static bool record_hit(const struct cw_watch *watch, struct cw_cpu *cpu,
		       const struct cw_probe_regs *regs)
{
	if (fits_at_once(cpu, 0)) {
		record_at_once(watch, cpu, regs, cw_clock(), 0);
		return true;
	}
	cw_ring_catch_up(cpu);
	return cw_ring_put(cpu, watch->probe->note, (uint32_t)regs->pc);
}

static void serve(const struct cw_watch *watch, struct cw_cpu *cpu, struct cw_probe_regs *regs)
{
	struct cw_probe *probe = watch->probe;
	bool is_recorded = record_hit(watch, cpu, regs);
	struct cw_probe_pass pass;

	count_hit(probe);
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

/* Ends a common hit whose values from `first` on did not come at once. It is apart too. */
__attribute__((noinline)) static bool serve_rest(struct cw_point *point, struct cw_cpu *cpu,
						 struct cw_probe_regs *regs,
						 const struct cw_watch *watch, size_t first)
{
	uint64_t value;

	for (enum cw_value i = CW_VALUE_ARGUMENT; i < watch->probe->variables; i++) {
		if (i >= first && read_variable(watch->variables[i], regs, &value))
			cw_ring_add_value(cpu, i, value);
	}
	cw_point_step(point, regs);
	return true;
}

/* The common hit: a point's only probe has nothing to do but record plain variables. */
static bool only_records(const struct cw_watch *watch)
{
	return watch && watch->is_plain && !cw_load(&watch->next) &&
	       !cw_load(&watch->probe->triggers) && !cw_load(&watch->probe->callback);
}

bool cw_probe_hit(struct cw_probe_regs *regs)
{
	struct cw_point *point = cw_point_at(regs->pc);
	const struct cw_watch *watch;
	size_t wanted, recorded;
	struct cw_cpu *cpu;
	uint64_t time;

	cw_assert_masked();
	if (!point)
		return cw_point_leave_slot(regs);
	cpu = cw_this_cpu();
	if (!cpu->lanes)
		return serve_all(point, cpu, regs);
	/* Early, so that little has to be kept across the call. */
	time = cw_clock();
	/* [first-watch-found] Pairs with the release in add_watch(). */
	watch = cw_load_acquire(&point->watches);
	if (!only_records(watch) || !fits_at_once(cpu, watch->probe->variables))
		return serve_all(point, cpu, regs);
	wanted = watch->probe->variables;
	recorded = record_at_once(watch, cpu, regs, time, wanted);
	count_hit(watch->probe);
	if (recorded < wanted)
		return serve_rest(point, cpu, regs, watch, recorded);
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
