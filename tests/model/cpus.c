/* cpus.c: CPUs, threads, interrupts and NMIs, and the rest of what trampolines.inc would give. */
#include "model.h"
#include "base/atomic.h"
#include "base/system.h"
#include "hook/dispatch.h"
#include "hook/return.h"
#include "format/isa.h"
#include "port/window.h"

#define LONGER_THAN_ANY_WAIT (UINT64_C(1) << 32)
#define MAX_NESTED_NMIS	     2
#define TICKS_TO_SETTLE	     16
#define NO_CPU		     MAX_CPUS

enum action {
	GO_ON,
	TAKE_IPI,
	TAKE_NMI,
	PREEMPT,
	TIME_OUT,
	SWITCH_CPU
};

static struct cpu {
	struct cw_cpu trace;
	unsigned thread;
	bool online;
	bool masked;
	bool ipi_pending;
	unsigned nmi_depth;
} cpus[MAX_CPUS];

static struct thread {
	void (*function)(void); /* NULL once it has finished */
	unsigned cpu;
	struct view view; /* the scheduler's lock hands this from CPU to CPU */
	struct cw_thread *trace;
	struct cw_thread own_trace;
	struct cw_frame frames[8];
} threads[MAX_THREADS];

static unsigned cpu_count;
static unsigned thread_count;
static struct cpu *cpu = cpus;
static struct budget budget;
static bool going;
static bool just_switched; /* this CPU must do something before another gets a turn */
static uint64_t now;

const struct cw_window cw_restart_windows[1];
extern const struct cw_window cw_restart_windows_end[1]
	__attribute__((alias("cw_restart_windows")));
const char cw_return_trampoline[1];

void __wrap_cw_assert_failed(const char *function, const char *complaint);

void __wrap_cw_assert_failed(const char *function, const char *complaint)
{
	violation("%s() %s", function, complaint);
}

/* Without the steps that the library's way of asking would add. */
bool __wrap_cw_irqs_are_masked(void);

bool __wrap_cw_irqs_are_masked(void)
{
	return cpu->masked || !going;
}

unsigned current_cpu(void)
{
	return (unsigned)(cpu - cpus);
}

unsigned current_thread(void)
{
	return cpu->thread;
}

struct cw_cpu *cw_this_cpu(void)
{
	return &cpu->trace;
}

struct cw_thread *cw_this_thread(void)
{
	return cpu->trace.thread;
}

uint64_t cw_clock(void)
{
	return now;
}

bool cpu_mask(bool masked)
{
	bool was_masked = cpu->masked;

	cpu->masked = masked;
	return was_masked;
}

uintptr_t cw_irq_save(void)
{
	if (!cpu->masked)
		step();
	return cpu_mask(true);
}

void cw_irq_restore(uintptr_t state)
{
	cpu->masked = state;
}

void cw_isa_clean_data(const void *start, size_t size)
{
	(void)start;
	(void)size;
}

bool cw_isa_has_shadow_stack(void)
{
	return false;
}

void cw_isa_call_saving_fp(struct cw_hook *hook, void *argument, void (*callback)(void), bool wide)
{
	violation("the port has no FPU, yet %p(%p, %p) was to save it (%d)", (void *)callback,
		  (void *)hook, argument, wide);
}

/* During set-up nothing else runs, so the other CPU answers on the spot. */
void model_send_ipi(unsigned target)
{
	struct cpu *sender = cpu;

	if (going) {
		step();
		memory_send_ipi(target);
		cpus[target].ipi_pending = true;
	} else {
		cpu = &cpus[target];
		cw_ipi();
		cpu = sender;
	}
}

static bool is_waiting(const struct thread *thread, bool for_work)
{
	return thread->cpu == NO_CPU && (thread->function || !for_work);
}

static unsigned count_waiting(bool for_work)
{
	unsigned count = 0;

	for (unsigned i = 0; i < thread_count; i++)
		count += is_waiting(&threads[i], for_work);
	return count;
}

static void switch_thread(bool for_work)
{
	unsigned skip = choose(count_waiting(for_work));
	unsigned next = 0;

	while (!is_waiting(&threads[next], for_work) || skip--)
		next++;
	memory_release(&threads[cpu->thread].view);
	memory_acquire(&threads[next].view);
	threads[cpu->thread].cpu = NO_CPU;
	threads[next].cpu = current_cpu();
	cpu->thread = next;
	/* Not cw_thread_switch(), whose count would only add states. */
	if (!model_port.hides_threads)
		cpu->trace.thread = threads[next].trace;
	fiber_switch(next);
}

static void interrupt(enum action action, uintptr_t pc, bool idle)
{
	struct cw_trap trap;

	cpu->masked = true;
	if (model_port.reports_traps)
		cw_trap_enter(&trap, pc);
	if (action == TAKE_IPI) {
		cpu->ipi_pending = false;
		cw_ipi();
	} else if (count_waiting(idle)) {
		switch_thread(idle);
	}
	if (model_port.reports_traps)
		cw_trap_exit(&trap);
	cpu->masked = false;
}

static void take_nmi(void)
{
	bool was_masked = cpu->masked;
	struct cw_nmi nmi;

	budget.nmis--;
	cpu->masked = true;
	cpu->nmi_depth++;
	cw_nmi_enter(&nmi);
	scenario->nmi();
	cw_nmi_exit(&nmi);
	cpu->nmi_depth--;
	cpu->masked = was_masked;
}

enum pace {
	BUSY,
	SPINNING,
	IDLE
};

static enum action choose_action(enum pace pace, unsigned interrupts)
{
	bool open = cpu->online && !cpu->masked;
	unsigned weights[SWITCH_CPU + MAX_CPUS] = { 0 };
	unsigned total = 0;

	weights[GO_ON] = pace == IDLE ? 0 : pace == BUSY ? 300 : 20;
	/* A CPU that took interrupts for ever without moving would be no schedule, but a fault. */
	weights[TAKE_IPI] = open && cpu->ipi_pending && (interrupts < 2 || pace == IDLE) ? 80 : 0;
	weights[TAKE_NMI] = cpu->online && budget.nmis && cpu->nmi_depth < MAX_NESTED_NMIS ? 2 : 0;
	if (open && count_waiting(pace == IDLE) && (pace == IDLE || budget.preemptions))
		weights[PREEMPT] = 10;
	weights[TIME_OUT] = budget.time_outs && pace == SPINNING;

	for (unsigned i = 0; i < SWITCH_CPU; i++)
		total += weights[i];
	for (unsigned i = 0; i < cpu_count; i++) {
		if (i != current_cpu() && !(just_switched && total && pace != IDLE))
			weights[SWITCH_CPU + i] = 20;
	}
	return choose_weighted(weights, SWITCH_CPU + cpu_count);
}

static void take_turns(enum pace pace, uintptr_t pc)
{
	for (unsigned interrupts = 0; going;) {
		enum action action = choose_action(pace, interrupts);

		races_finish_writes();
		just_switched = action >= SWITCH_CPU;
		if (action == GO_ON)
			return;
		if (action == TAKE_IPI || action == PREEMPT) {
			budget.preemptions -= action == PREEMPT && pace != IDLE;
			interrupts += pace != IDLE;
			interrupt(action, pc, pace == IDLE);
		} else if (action == TAKE_NMI) {
			take_nmi();
		} else if (action == TIME_OUT) {
			budget.time_outs--;
			now += LONGER_THAN_ANY_WAIT;
		} else {
			cpu = &cpus[action - SWITCH_CPU];
			fiber_switch(cpu->thread);
		}
	}
}

void step(void)
{
	take_turns(BUSY, 0);
}

void step_at(uintptr_t pc)
{
	take_turns(BUSY, pc);
}

void spin(void)
{
	/* Where time-outs are expected, any wait may end by one. Elsewhere none may need to. */
	now += budget.ticking || (now && !exploring_all());
	if (budget.ticking && now % TICKS_TO_SETTLE == 0)
		memory_settle();
	take_turns(SPINNING, 0);
}

void __wrap_cw_isa_relax(void);

void __wrap_cw_isa_relax(void)
{
	spin();
}

static void run_thread(void)
{
	struct thread *self = &threads[cpu->thread];
	bool all_finished = true;

	cpu->masked = false;
	if (self->function)
		self->function();
	self->function = NULL;

	for (unsigned i = 0; i < thread_count; i++)
		all_finished &= !threads[i].function;
	if (all_finished) {
		going = false;
		memory_settle();
		memory_settle();
		if (scenario->check_end)
			scenario->check_end();
		run_ends();
	}
	take_turns(IDLE, 0);
}

void cpu_come_online(void)
{
	cpu->masked = true;
	if (cw_cpu_online(current_cpu()))
		violation("%s", cw_last_error());
	cpu->online = true;
	cpu->masked = false;
}

void cpu_go_offline(void)
{
	cpu->online = false;
	cw_cpu_offline();
}

void cpus_boot(unsigned count, unsigned late, struct budget allowed)
{
	cpu_count = count;
	budget = allowed;
	if (cw_start(&model_port))
		violation("%s", cw_last_error());
	cpu->online = true;
	for (cpu = cpus + 1; cpu < cpus + count - late; cpu++)
		cpu_come_online();
	cpu = cpus;
}

void thread_spawn(void (*function)(void))
{
	unsigned index = thread_count++;
	struct thread *thread = &threads[index];

	thread->function = function;
	thread->cpu = index < cpu_count ? index : NO_CPU;
	if (index < cpu_count) {
		cpus[index].thread = index;
		thread->trace = &cpus[index].trace.first_thread;
	} else {
		thread->trace = &thread->own_trace;
		cw_thread_add(thread->trace, "model", thread->frames, CW_COUNT(thread->frames));
	}
	fiber_start(index, run_thread);
}

void cpus_go(void)
{
	going = true;
	if (!exploring_all())
		memory_weaken();
	fiber_switch(0);
	__builtin_unreachable();
}
