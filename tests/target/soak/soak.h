/* soak.h: what the soak's files and its module share. */
#ifndef SOAK_H
#define SOAK_H

#include "check.h"

#define PICK(array) (array)[random_below(COUNT(array))]

/*
 * A stretch of time, in which something is allowed that is wrong otherwise. It counts its
 * beginnings and ends, so that another thread can tell whether any part of it overlapped a call.
 */
typedef atomic_uint phase;

static inline void begin_or_end(phase *stretch)
{
	++*stretch;
}

static inline bool overlapped(phase *stretch, unsigned before)
{
	return before % 2 || *stretch != before;
}

/* soak.c */
extern bool alone; /* only one thread gives commands yet */

unsigned random_below(size_t limit);
void do_other_things(void);

/* commands.c */
extern phase streaming;

void command(const char *format, ...) CW_PRINTF(1);
void refused(int error, const char *reason, const char *line);
bool command_unless(const char *reason, const char *line); /* false if refused for that reason */
void note_use(const char *line); /* of a command that did what it should */
void check_all_were_used(void);

/* output.c */
void divert_output(void);
void divert_stdout(void);
long restore_output(void); /* how many lines of dumps and streams it checked */

/* steps.c. Steps with a function of their own run in one thread at a time. */
struct step {
	const char *line; /* a %s in it stands for random patterns */
	void (*run)(void);
};

extern const struct step steps[];
extern const size_t step_count;
extern atomic_long hook_calls, probe_calls;

const char *random_patterns(void);

/* workers.c */
#define FAKED (-5)

extern struct cw_key soak_key;
extern phase redirected, failing;
extern atomic_long rounds, nmis, guest_calls;
extern long (*guest_entry)(long n);

CW_DECLARE_STATIC_CALL(doubled);
long doubled(long n);
long soak_twice(long n);
long soak_sum(long n);
long soak_fib(long n);
long soak_same(long n);
long soak_next(long n);
long soak_status(void);

void start_workers(void);
void await_round(void);
void stop_workers(void);

#endif
