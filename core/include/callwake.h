/* callwake.h: trace the running firmware. */
#ifndef CALLWAKE_H
#define CALLWAKE_H

#include <callwake/base.h>
#include <callwake/mark.h>

CW_BEGIN_DECLS

#define CW_MAX_COMMAND_LINE 4095

/*
 * Runs console commands, separated by ';', up to the first that fails.
 * Returns 0, or a negative error after printing why.
 */
int cw_command(const char *line);

/*
 * The typed API under the commands. Call it from a thread, not from an interrupt or a hook.
 * These functions return 0 or a negative error; cw_last_error() then says why.
 *
 * `patterns` are separated by blanks or commas, and apply from left to right: glob, !glob,
 * file.c:glob, glob:mod:module, #number. A recorder drops its previous functions; `function` and
 * `graph` also take these from each other.
 */
int cw_trace_function(const char *patterns);
int cw_trace_stacks(const char *patterns); /* the same, with each call's stack */
int cw_trace_graph(const char *patterns);
int cw_trace_marks(void);	      /* records marks, switches and interrupts alone */
int cw_profile(const char *patterns); /* starts a new profile */
int cw_trace_off(void);

/* These keep the worst case that they see. Starting one again, or cw_clear(), forgets that. */
int cw_irqsoff(void);
int cw_wakeup(void);
int cw_maxstack(const char *patterns);

/* Notes which functions run. Starting it again unhooks those that have, and forgets nothing. */
int cw_cover(const char *patterns);

/* Zero or NULL leaves an option out. */
struct cw_trace_options {
	const char *cpus;   /* ids, such as "0,2-3" */
	const char *thread; /* globs for names, or ids, such as "net*,7,!net_poll" */
	cw_bool stack;	    /* `function` only; the rest are `graph` only */
	const char *root;   /* patterns: record only inside these */
	unsigned depth;
	uint64_t min_ns;
	unsigned arguments; /* how many integer argument registers */
	cw_bool result;
	const char *no_callees; /* patterns: record nothing inside these */
	unsigned budget_ppm;	/* leave out the functions that would cost more; needs a profile */
	cw_bool no_interrupts;	/* like the first two, for any recorder */
};

int cw_trace_function_with(const char *patterns, const struct cw_trace_options *options);
int cw_trace_graph_with(const char *patterns, const struct cw_trace_options *options);
int cw_profile_with(const char *patterns, const struct cw_trace_options *options);

int cw_pause(void);
int cw_resume(void);
int cw_finish(void); /* pauses because the run is over, so the trace still counts as whole */
int cw_clear(void);  /* also empties the profile and the findings, and ends a freeze */

/* Stops all CPUs recording until cw_clear(). Any context. */
void cw_freeze(void);

/* While a stream is on, cw_stream_drain() sends the trace as it is made. A dump also ends it. */
int cw_stream_start(void);
int cw_stream_stop(void);

enum cw_keep {
	CW_KEEP_NEWEST,
	CW_KEEP_OLDEST,
};

/* Replaces the buffers with empty ones of this size. */
int cw_set_buffer(size_t bytes_per_cpu, enum cw_keep keep);

enum cw_recorder {
	CW_RECORDER_OFF,
	CW_RECORDER_FUNCTION,
	CW_RECORDER_GRAPH,
	CW_RECORDER_BOTH,
};

/* Events are calls, entries, returns and marks. kept + lost = made. */
struct cw_counts {
	uint64_t made;
	uint64_t kept;
	uint64_t lost;
	uint64_t unhooked; /* entries that found the shadow stack full, and so have no return */
};

struct cw_status {
	enum cw_recorder recorder;
	enum cw_keep keep;
	cw_bool paused;
	cw_bool frozen;
	cw_bool streaming;
	cw_bool has_previous; /* an earlier boot left a trace */
	cw_bool has_trace;    /* something is on, or has left records or a profile */
	size_t bytes_per_cpu;
	size_t functions; /* that can be traced */
	size_t traced;
	size_t profiled;
	unsigned dumps;
	struct cw_counts events; /* over all CPUs */
};

int cw_get_status(struct cw_status *status);

/* These print to the console. */
int cw_list(const char *patterns);	      /* "" lists everything */
int cw_show(uint64_t newest);		      /* that many records; 0 shows them all */
int cw_show_around_trigger(uint64_t records); /* of each CPU, on each side of the last one */
int cw_top(unsigned functions);
int cw_top_raw(unsigned functions); /* with the tracer's own time left in */
int cw_dump(void);
int cw_dump_previous(void); /* what the last boot left in a retained buffer */
int cw_selftest(void);

/* The function that holds `address` and the offset into it, or NULL. Any context. */
const char *cw_symbol(uintptr_t address, size_t *offset);

CW_END_DECLS

#endif
