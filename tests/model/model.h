/*
 * model.h: the real library, on simulated CPUs that are as unkind as the manuals allow.
 *
 * The library is compiled with -fsanitize=thread but linked with atomics.c in place of that
 * runtime, which makes each of its atomic accesses a point where anything else can happen. Plain
 * accesses are checked for races.
 */
#ifndef MODEL_H
#define MODEL_H

#include <callwake.h>
#include <callwake/hook.h>

#include "base/header.h"
#include "base/lock.h"
#include "base/system.h"
#include "format/isa.h"
#include "site/selection.h"

#define MAX_CPUS    3
#define MAX_THREADS 5

_Noreturn void violation(const char *format, ...) CW_PRINTF(1);

/* explore.c: every decision goes through choose(). Options are numbered from 0. */
unsigned choose(unsigned options);
unsigned choose_weighted(const unsigned *weights, unsigned options);
bool exploring_all(void);
uint64_t current_run(void);

/* Zeroed memory that is no part of the state, and so is not put back before each run. */
enum kept {
	KEPT_WORDS,
	KEPT_SHADOWS,
	KEPT_HEAP, /* for port.alloc */
	KEPT_COUNT
};

#define HEAP_SIZE (128 * 1024ul)

void *kept_across_runs(enum kept which, size_t size);
int model_order(int order, const char *file, int line);
void fiber_start(unsigned thread, void (*function)(void));
void fiber_switch(unsigned thread);
_Noreturn void run_ends(void);

/* memory.c. Until it is weakened, every CPU sees each store at once. */
struct view {
	uint32_t epoch[MAX_CPUS];
};

struct access {
	void *at;
	size_t size;
	const void *code;
};

void memory_weaken(void);
const struct view *memory_view(void); /* this CPU's, or NULL before that */
uint64_t memory_load(struct access access, int order);
uint64_t memory_load_newest(struct access access, int order);
void memory_store(struct access access, uint64_t value, int order);
void memory_update(struct access access, uint64_t value, int order);
void memory_fence(void);
void memory_release(struct view *view);
void memory_acquire(const struct view *view);
void memory_send_ipi(unsigned target);
void memory_settle(void); /* all that came before the last call of this has reached every CPU */
void model_io_barrier(void);

/* races.c */
enum access_kind {
	PLAIN_READ,
	PLAIN_WRITE,
	ATOMIC_READ,
	ATOMIC_WRITE,
	ACCESS_KINDS
};

void races_check(struct access access, enum access_kind kind);
void races_expect_write(struct access access);
void races_finish_writes(void);

/* For the model's own code, which the compiler does not instrument. */
#define TOUCH(start, size, kind) \
	races_check((struct access){ (void *)(start), size, __builtin_return_address(0) }, kind)

/* cpus.c */
struct budget {
	unsigned nmis;
	unsigned preemptions;
	unsigned time_outs; /* the clock jumps past every deadline */
	bool ticking;	    /* the clock runs while CPUs spin */
};

/* Thread n starts on CPU n; the rest wait for a CPU. A CPU that is `late` comes online itself. */
void cpus_boot(unsigned cpus, unsigned late, struct budget budget);
void thread_spawn(void (*function)(void));
_Noreturn void cpus_go(void);
unsigned current_cpu(void);
unsigned current_thread(void);
bool cpu_mask(bool masked); /* at once; returns how it was */
void cpu_come_online(void);
void cpu_go_offline(void);
void model_send_ipi(unsigned cpu);
void step(void);	    /* something is about to happen */
void step_at(uintptr_t pc); /* that something is a fetch */
void spin(void);

/* caches.c */
#define TEXT_SIZE  256
#define IMAGE_SIZE 192 /* the rest is for a module */
#define ALIAS	   ((uintptr_t)1 << 40)

extern uint8_t text[TEXT_SIZE];
extern uintptr_t read_only_from; /* stores at or above this address have no effect */

void model_store(uintptr_t alias, uint32_t bytes, size_t size);
void *writable_text(uintptr_t alias); /* NULL in ROM */
void model_clean(uintptr_t address);
void model_invalidate(uintptr_t address);
void model_barrier(void);
void model_resync(void);
void caches_reset(void);  /* every CPU sees the text as it is */
void caches_settle(void); /* from now on, it is wrong for any CPU to see older text */
cw_insn fetch(uintptr_t at);

/* <isa>/rules.c: the architecture as its manual has it, written apart from encode.h. */
enum operation {
	OP_NOP,
	OP_SAVER,
	OP_CALL,
	OP_JUMP,
	OP_TRAP,
	OP_ILLEGAL
};

struct decoded {
	enum operation operation;
	uintptr_t target; /* of a call or a jump; what a saver puts into the link register */
};

extern const struct rules {
	size_t fetch_unit; /* bytes that are fetched as one */
	bool needs_cache_upkeep;
	bool needs_barrier;
	cw_insn compiled_nop; /* repeated, `compiled_nop_size` bytes each */
	size_t compiled_nop_size;
} rules;

struct decoded decode(uintptr_t at, cw_insn insn, uintptr_t link);
bool pair_may_race(cw_insn one, cw_insn other); /* of the first fetch unit */

/* program.c: the code that the CPUs run. */
#define FUNCTIONS 3
#define PLACES	  2 /* nops, for probes */

extern struct cw_key model_key;

void program_load(void);
uintptr_t function_address(unsigned function);
uintptr_t place_address(unsigned place);
void call_function(unsigned function, uintptr_t caller);
bool test_key(void);

/* inlined.c */
bool record_quickly(const struct cw_regs *regs); /* false if the call is left to C */
const struct cw_mapping *find_module(uintptr_t address);

/* scenario.c */
struct scenario {
	const char *name;
	void (*threads[MAX_THREADS])(void);
	unsigned thread_count; /* those without a function are idle */
	unsigned cpus;
	unsigned late_cpus;
	struct budget budget;
	struct cw_patch_options options;
	bool hides_threads;
	bool slow_callbacks;
	bool varied; /* the options and the port are chosen at random */

	/* Any may be NULL. */
	void (*set_up)(void);
	void (*nmi)(void);
	void (*check_end)(void);
};

#define TWO(first, second) .threads = { first, second }, .thread_count = 2, .cpus = 2
#define THREE(first, second, third) \
	.threads = { first, second, third }, .thread_count = 3, .cpus = 3

extern const struct scenario *scenario;
extern struct cw_port model_port;

_Noreturn void scenario_run(const char *name);
void choose_options(struct cw_patch_options *options);
struct cw_selection select_functions(unsigned functions); /* a bit for each */
void must(int error);

/* Each list ends in one without a name. */
extern const struct scenario patching_scenarios[];
extern const struct scenario tracing_scenarios[];
extern const struct scenario publishing_scenarios[];
extern const struct scenario probing_scenarios[];

#endif
