/* record.h: the per-CPU rings, and the recorders that fill them. */
#ifndef CW_RECORD_RECORD_H
#define CW_RECORD_RECORD_H

#include <callwake.h>
#include <callwake/stack.h>
#include <callwake/trigger.h>

#include "base/span.h"
#include "hook/hook.h"
#include "record/dump.h"

/* The bits of cw_recording.sources and cw_hook.recorder, after those of enum cw_recorder. */
#define CW_SOURCE_PROFILE  4u
#define CW_SOURCE_MARKS	   8u
#define CW_SOURCE_TRIGGERS 16u
#define CW_SOURCE_STACKS   32u /* triggers that only record a stack */

/* Under the command lock, unless it says otherwise. */
struct cw_recording {
	unsigned sources;
	enum cw_keep keep;
	size_t bytes_per_cpu;
	unsigned dumps;
	uint64_t freeze_at;	    /* with CW_STOP_SOON; any context */
	struct cw_header *previous; /* what the last boot left, or NULL */

	/* Optional parts set these as they start, so that unused ones are not linked. */
	const struct cw_stream *stream;
	void (*freeze)(void);
	int (*clear_profile)(void);
	void (*charge_absence)(struct cw_thread *thread, struct cw_absence absence);
};

extern struct cw_recording cw_recording;

/* CW_STOP_ bits. Anyone may change them, through the calls of ring.c. */
extern unsigned cw_stops;

/*
 * From <callwake/trampolines.inc>: the stretches that must start again when interrupted, up to one
 * that starts at 0. The masked recorders have none.
 */
struct cw_window {
	uintptr_t start;
	uintptr_t end;
};

extern const struct cw_window cw_restart_windows[];

/* ring.c. These two work in any context, and return the stops as they were. */
unsigned cw_stops_add(unsigned stops);
unsigned cw_stops_remove(unsigned stops);

/* Writing to this CPU's ring, with interrupts masked. False unless the record was kept. */
bool cw_ring_put(struct cw_cpu *cpu, uint32_t what, uint32_t detail);
bool cw_ring_note(struct cw_cpu *cpu, enum cw_note type, uint32_t value, uint32_t detail);
void cw_ring_note_switch(struct cw_cpu *cpu, const struct cw_thread *next);
void cw_ring_follow(struct cw_cpu *cpu, struct cw_ring *ring, bool open);
void cw_ring_set_limit(const struct cw_cpu *cpu, struct cw_ring *ring);
void cw_ring_reset(struct cw_ring *ring, struct cw_slot *start, size_t slots); /* a held one */

/* Whether the running code is known to be a silent thread's own. Some ports cannot tell. */
static inline bool cw_is_silenced(const struct cw_thread *thread)
{
	return thread->silent && !thread->trap_depth && cw_system.port->reports_traps &&
	       !cw_system.port->hides_threads;
}

/* extra.c: adds to the record before, in the same stretch of masked interrupts. */
void cw_ring_add_value(struct cw_cpu *cpu, unsigned which, uint64_t value);
void cw_ring_add_text(struct cw_cpu *cpu, const char *text);
void cw_ring_add_stack(struct cw_cpu *cpu, const struct cw_stack *stack);

/* count.c */
void cw_cpu_count_events(const struct cw_cpu *cpu, struct cw_counts *counts);

/* buffer.c */
int cw_buffers_init(const struct cw_port *port);
int cw_buffers_join(struct cw_cpu *cpu, unsigned id);
void cw_buffers_follow(struct cw_cpu *cpu);

/* Under the command lock: stops all recording, and lets it go on as cw_recording says. */
int cw_buffers_hold(void);
int cw_buffers_release(void);

/* Calls `read` with the rings standing still. Takes the command lock. */
int cw_buffers_read(void (*read)(void *context), void *context);

/* send.c */
extern struct cw_chunk cw_command_chunk; /* under the command lock, as is the next */

void cw_buffers_dump(void (*write)(const char *text, size_t length), bool rings_are_held);
bool cw_has_trace(void);
struct cw_dump cw_dump_of_this_boot(struct cw_chunk *chunk,
				    void (*write)(const char *text, size_t length));
uint32_t cw_next_dump_id(void);

/* Puts the readers after the last records of a frozen trace, without any help from other CPUs. */
void cw_readers_to_frozen_end(const struct cw_dump *dump);

/* stream.c. The first two are asked with interrupts masked, of this CPU's ring. */
struct cw_stream {
	bool (*has_room)(const struct cw_ring *ring);
	struct cw_slot *(*hand_over)(struct cw_ring *ring); /* returns the next limit */
	bool (*was_sent)(const struct cw_ring *ring, uint64_t number);
};

static inline const struct cw_stream *cw_current_stream(void)
{
	/* [stream-found] Pairs with the release in the stream's begin(). */
	return cw_load_acquire(&cw_recording.stream);
}

/* freeze.c: any context. The first says whether it froze just now; then call the second. */
bool cw_freeze_after(uint64_t ticks);
void cw_write_back_frozen_trace(void);
bool cw_is_frozen(void); /* this one under the command lock */

/* recorder.c */
static inline uint32_t cw_site_word(uintptr_t resume, unsigned kind)
{
	return (uint32_t)(resume << CW_SITE_SHIFT) | kind;
}

/* With interrupts masked. The second closes the call in `frame`, which is `thread`'s. */
bool cw_record_entry(struct cw_cpu *cpu, unsigned kind, const struct cw_regs *regs);
bool cw_record_exit(struct cw_cpu *cpu, const struct cw_thread *thread,
		    const struct cw_frame *frame, bool returned);
void cw_record_unhooked(const struct cw_regs *regs);

/*
 * Under the command lock. `hook` takes the chosen sites, from its rival too, in place of the last
 * one of its `recorder`. Any `commit` runs, with the rings standing still, if that took effect.
 */
int cw_recorder_select(struct cw_hook *hook, void (*commit)(void), bool *took_effect);
int cw_recorders_off(void);
int cw_sources_set(unsigned sources);
enum cw_recorder cw_recorder_at(const struct cw_site *site);
struct cw_hook *cw_recorder_hook(unsigned recorder); /* the last one, or NULL */
struct cw_hook *cw_recorder_rival(const struct cw_hook *hook);

extern struct cw_hook cw_function_hook;
extern struct cw_hook cw_graph_hook;

/* absence.c */
void cw_timing_reset(void);		   /* while no recorder is on */
void cw_ring_catch_up(struct cw_cpu *cpu); /* masked, before a note that no recorder makes */

/* filter.c: `function` and `graph` with options. A graph's roots have `will_be_root` set. */
#define CW_MAX_CPU_RANGES 8

struct cw_filter {
	struct cw_bounds cpus[CW_MAX_CPU_RANGES];
	size_t cpu_ranges;
	char thread[2 * CW_NAME_SIZE]; /* a glob, or "" */
	uint32_t thread_id;
	bool has_roots;
	bool stack;
	bool result;
	unsigned arguments;
	unsigned depth;
	uint64_t min_ticks;
	uint32_t generation; /* tells its calls on a shadow stack from an earlier filter's */
};

bool cw_filter_has_cpu(const struct cw_filter *filter, unsigned id);
struct cw_hook *cw_filter_hook(enum cw_recorder recorder);
void cw_filter_set(enum cw_recorder recorder, const struct cw_filter *filter);

/* profile.c, under the command lock. */
struct cw_hook *cw_profile_prepare(size_t functions); /* NULL without memory */
void cw_profile_commit(void);
void cw_profile_tidy(void);
void cw_profile_forget(const struct cw_range *range); /* once no thread can be in it */
void cw_profile_sum(uintptr_t resume, struct cw_tally *sum, bool with_open_calls);

/* trigger.c, under the command lock. `types_of` knows a function's arguments and result. */
struct cw_trigger_state {
	int number;
	size_t place; /* below CW_MAX_TRIGGERS */
	const struct cw_trigger *is;
	struct cw_hook *hook;
	unsigned fired;
};

typedef uint32_t cw_types_of(uintptr_t function);

int cw_trigger_attach(const struct cw_trigger *trigger, cw_types_of *types_of);
int cw_trigger_detach(int number);
bool cw_trigger_next(struct cw_trigger_state *state); /* the next above state->number */

/* modules.c */
extern struct cw_tenancy cw_tenancies[CW_TENANCIES];

struct cw_tenancy *cw_tenancy_begin(const struct cw_module *module); /* NULL without memory */
void cw_tenancy_end(struct cw_tenancy *tenancy);

static inline const struct cw_tenancy *cw_tenancy_at(uintptr_t address, uint64_t time)
{
	const struct cw_tenancy *all = cw_load(&cw_system.tenancies);

	for (size_t i = 0; all && i < CW_TENANCIES; i++) {
		if (cw_tenancy_names(&all[i]) && address - all[i].start < all[i].size &&
		    time >= all[i].since && time <= cw_load(&all[i].until))
			return &all[i];
	}
	return NULL;
}

#endif
