/* probing.c: probes come and go, and reuse their slots, while threads and NMIs pass through them.
 */
#include <string.h>

#include "firmware.h"
#include "record/probe.h"

#define CHANGES 6

static const char *const names[PLACES] = { "first", "second" };

/* Odd while that place's probe is being set or ended. */
static unsigned changes[PLACES];
static bool is_set[PLACES];
static bool is_alive[PLACES]; /* the callback's data */
static unsigned *seen_by[MAX_THREADS];
static bool is_over;

static void on_pass(struct cw_probe_regs *regs, void *data)
{
	(void)regs;
	++*seen_by[current_thread()];
	step();
	TOUCH(data, 1, PLAIN_READ);
	if (!*(bool *)data)
		violation("a callback ran after its data was freed");
}

static uintptr_t take_trap(uintptr_t at)
{
	struct cw_probe_regs regs = { .pc = at };
	bool was_masked = cpu_mask(true);

	if (!cw_probe_hit(&regs))
		violation("CPU %u met a trap that the library disowns", current_cpu());
	cpu_mask(was_masked);
	return regs.pc;
}

/* As a thread does that is preempted, or gets one interrupt after another. */
static void stay_at(uintptr_t pc)
{
	unsigned until = changes[0] + changes[1] + 4;

	while (!is_over && changes[0] + changes[1] < until)
		step_at(pc);
}

/* Runs from a place to the instruction after it, by way of a slot if it is probed. */
static void run_through(uintptr_t start)
{
	unsigned nops = 0;

	for (uintptr_t pc = start; pc != start + cw_isa.insn_size;) {
		struct decoded decoded;

		if (pc != start && !cw_this_cpu()->nmi_depth && !choose(4))
			stay_at(pc);
		step_at(pc);
		decoded = decode(pc, fetch(pc), 0);
		if (decoded.operation == OP_TRAP)
			pc = take_trap(pc);
		else if (decoded.operation == OP_NOP && !nops++)
			pc += cw_isa.insn_size;
		else if (decoded.operation == OP_JUMP && decoded.target == start + cw_isa.insn_size)
			pc = decoded.target;
		else
			violation("CPU %u went astray in a slot", current_cpu());
	}
	if (nops != 1)
		violation("CPU %u skipped a probed instruction", current_cpu());
}

static void pass_once(void)
{
	unsigned place = choose(PLACES);
	unsigned before = changes[place];
	unsigned *outer = seen_by[current_thread()];
	unsigned seen = 0;

	seen_by[current_thread()] = &seen;
	run_through(place_address(place));
	seen_by[current_thread()] = outer;
	if (seen > 1 || (before == changes[place] && before % 2 == 0 && seen != is_set[place]))
		violation("a probe saw one pass %u times", seen);
}

static void pass_throughout(void)
{
	while (!is_over)
		pass_once();
}

static int set(unsigned place)
{
	char word[3 * CW_PLAN_PART_SIZE] = { CW_PLAN_MARK };
	struct cw_plan plan = { .out = word + 1, .head = { cw_plan_build(NULL, 0), .points = 1 } };
	struct cw_plan_point point = { .offset = (uint32_t)(place_address(place) - (uintptr_t)text),
				       .step.original.size = cw_isa.insn_size };

	memcpy(point.step.original.bytes, &cw_isa.nop, cw_isa.insn_size);
	point.step.code = point.step.original;
	cw_plan_pass_head(&plan);
	cw_plan_pass_point(&plan, &point);
	cw_plan_seal(&plan, word + 1);
	return cw_lock() ?: cw_unlock(cw_probe_set(names[place], cw_span_of(word)));
}

static void set_alive(unsigned place, bool alive)
{
	TOUCH(&is_alive[place], 1, PLAIN_WRITE);
	is_alive[place] = alive;
}

static void toggle(unsigned place)
{
	int error;

	if (is_set[place]) {
		if (choose(2)) {
			must(cw_probe_attach(names[place], NULL, NULL));
			set_alive(place, false);
		}
		must(cw_lock()
			     ?: cw_unlock(
					cw_probes_end(cw_probe_set_at(cw_span_of(names[place])))));
		set_alive(place, false);
		is_set[place] = false;
		return;
	}
	/* Threads that are stopped in both slots keep them. */
	error = set(place);
	must(error == CW_ENOMEM ? 0 : error);
	is_set[place] = !error;
	set_alive(place, true);
	must(error ? 0 : cw_probe_attach(names[place], on_pass, &is_alive[place]));
}

static void change_probes(void)
{
	for (unsigned i = 0; i < CHANGES; i++) {
		unsigned place = choose(PLACES);

		changes[place]++;
		toggle(place);
		changes[place]++;
	}
	is_over = true;
}

static void set_up(void)
{
	firmware_start();
	model_port.reports_probes = true;
}

const struct scenario probing_scenarios[] = {
	{ "probes", .threads = { change_probes, pass_throughout, pass_throughout },
	  .thread_count = 3, .cpus = 2, .budget = { 20, UINT32_MAX, 0 }, .varied = true,
	  .set_up = set_up, .nmi = pass_once },
	{ NULL },
};
