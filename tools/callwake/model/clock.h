/*
 * clock.h: turns the readings of a target's counter into times that only go forward, at the rate
 * that the dump's header gives. The counter may wrap, step back, change its rate, or differ by CPU.
 */
#ifndef MODEL_CLOCK_H
#define MODEL_CLOCK_H

#include "capture/dump.h"

/* A stretch in which the counter kept one rate. */
struct stretch {
	uint64_t start; /* as a reading that does not wrap */
	uint64_t time;	/* at its start */
	uint64_t hz;	/* 0 if it is not known */
};

struct clock {
	struct dump *dump;
	uint64_t slack;
	uint64_t mask;
	GArray *stretches; /* struct stretch; empty if the rate never changed */
	GArray *offsets;   /* uint64_t: what is added to the times after each step back */
	struct ring_clock *rings;
};

/* The last CW_NOTE_WRAPS of a ring. */
struct wraps_note {
	uint64_t reading;
	uint32_t wraps;
	bool is_known;
};

struct ring_clock {
	struct wraps_note note;
	uint64_t shift;	  /* added to each reading */
	uint64_t reading; /* the last one, without wraps */
	uint64_t time;
	unsigned steps;
	bool has_begun;
};

/* What may be wrong with the time from one of a ring's records to the next. */
enum doubt {
	NO_DOUBT,
	STEPPED_BACK,
	RATE_UNKNOWN,
};

void clock_begin(struct clock *clock, struct dump *dump);
void clock_end(struct clock *clock);

/* For each block of a ring, in order. Changes the slots, which are newest first. */
void clock_convert(struct clock *clock, const struct ring *ring, struct cw_slot *slots,
		   uint8_t *doubts, size_t count);

/* For ticks that were counted at that time. */
uint64_t clock_rescale(const struct clock *clock, uint64_t time, uint64_t ticks);
bool clock_is_unknown_at(const struct clock *clock, uint64_t time);

#endif
