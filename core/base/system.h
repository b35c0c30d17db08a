/* system.h: the port, the image, the CPUs and the threads. Everything else builds on these. */
#ifndef CW_BASE_SYSTEM_H
#define CW_BASE_SYSTEM_H

#include <callwake/module.h>
#include <callwake/port.h>

#include "base/assert.h"
#include "base/gate.h"
#include "base/header.h"

/* 1 leaves out all that changes what a program does. */
#ifndef CW_PRODUCTION
#define CW_PRODUCTION 0
#endif

#define CW_COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* From <callwake/trampolines.inc>. cw_this_cpu() is stable only with interrupts masked. */
struct cw_cpu *cw_this_cpu(void);
struct cw_thread *cw_this_thread(void);
uint64_t cw_clock(void);

/* From the architecture: a hint that this CPU is spinning. */
void cw_isa_relax(void);

/* Orders memory against the interrupt controller, which a barrier between CPUs does not. */
void cw_isa_io_barrier(void);

/* Whether two results of cw_irq_save() agree about what is masked. */
bool cw_isa_same_irq_state(uintptr_t one, uintptr_t other);

/* What the linker laid out. */
struct cw_image {
	const char *text_start;
	const char *text_end;
	uintptr_t *sites_start;
	uintptr_t *sites_end;
	uintptr_t *jumps_start;
	uintptr_t *jumps_end;
	const struct cw_names *names;
	const char *startup_commands;
	const uint32_t *build_id_start;
	const uint32_t *build_id_end;
};

extern const struct cw_image cw_image;

struct cw_system {
	/* The host reads these out of memory; see header.h. */
	struct cw_header *header;
	struct cw_cpu *cpus;	   /* only ever grows */
	struct cw_thread *threads; /* under a lock of their own */
	const struct cw_tenancy *tenancies;
	struct cw_text_log text_log;
	uint64_t profile_began;

	const struct cw_port *port; /* NULL until cw_start() has succeeded */
	struct cw_patch_options options;
	uint64_t ipi_rounds;
	unsigned crashed;	 /* no lock is waited for any more */
	void (*on_unlock)(void); /* owed by a hook that found the command lock taken */
};

extern struct cw_system cw_system;

/*
 * A freeze and a crash read the trace without the command lock, and pass this gate instead. It is
 * closed while the rings are laid out anew, and no memory is freed while anyone is inside.
 */
extern struct cw_gate cw_lockless_readers;

int cw_await_lockless_readers(void);

/* port.alloc() and port.free(), where the port has them. Unlink memory before freeing it. */
void *cw_alloc(size_t size);
void cw_free(void *memory);

static inline struct cw_cpu *cw_cpu_at(struct cw_cpu *const *link)
{
	/* [cpu-found] Pairs with the swap in append_cpu(). */
	return cw_load_acquire(link);
}

#define cw_for_each_cpu(cpu)                                         \
	for (struct cw_cpu *cpu = cw_cpu_at(&cw_system.cpus); (cpu); \
	     (cpu) = cw_cpu_at(&(cpu)->next))

/*
 * The command lock serialises all changes of text, subscribers and buffers.
 * Taking it fails in an interrupt or a hook, after a time-out, and after a crash.
 */
int cw_lock(void);
int cw_unlock(int result);  /* returns `result` */
bool cw_lock_is_held(void); /* by this thread */
bool cw_lock_is_wanted(void);

/* From any context: runs `work` under the lock, now if it is free, or else when its holder ends. */
void cw_lock_or_defer(void (*work)(void));

/*
 * Bounds a wait: `while (!done) if (!cw_wait_more(&wait)) fail;`. It gives up only after one more
 * look past the deadline, so a waiter that was itself held up blames nobody.
 */
struct cw_wait {
	uint64_t deadline;
	bool expired;
};

struct cw_wait cw_wait_begin(void); /* for the time-out of the patch options */
struct cw_wait cw_wait_begin_ms(unsigned limit_ms);
bool cw_wait_more(struct cw_wait *wait);
bool cw_wait_more_yielding(struct cw_wait *wait);
unsigned cw_timeout_ms(void);

/*
 * Requests to all CPUs, under the command lock. `work` runs with interrupts masked. A late CPU
 * may run it long after a time-out, twice, or never: it must act on the state of the moment.
 */
typedef void cw_work(struct cw_cpu *cpu);

int cw_cpus_run(cw_work *work);
int cw_cpus_fence(void);		/* as if every CPU ran cw_fence(), with nothing masked */
void cw_cpus_ask_others(cw_work *work); /* interrupts masked; does not wait */
int cw_cpus_await(bool (*has_answered)(const struct cw_cpu *cpu));
int cw_cpus_await_served(void);
void cw_cpu_join(struct cw_cpu *cpu);

/* Calls `visit` on each thread until it returns true, and says whether it did. */
typedef bool cw_thread_visitor(struct cw_thread *thread, void *context);

bool cw_threads_any(cw_thread_visitor *visit, void *context);

/* Among living and recently removed threads. */
bool cw_thread_name_of(uint32_t id, struct cw_thread_name *found);
void cw_threads_remember_all(void);

/* Rounds up, so that a limit is never lower than was asked for. */
uint64_t cw_ns_to_ticks(uint64_t ns);

/* Sorts elements of `words` words each by their first. */
void cw_sort(uintptr_t *elements, size_t count, size_t words);

#endif
