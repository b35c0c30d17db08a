/* system.h: the port, this CPU, and the root of the library's state. */
#ifndef CW_BASE_SYSTEM_H
#define CW_BASE_SYSTEM_H

#include <callwake/port.h>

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

struct cw_system {
	/* The host reads these out of memory; see header.h. */
	struct cw_header *header;
	struct cw_cpu *cpus;	   /* only ever grows */
	struct cw_thread *threads; /* under a lock of their own */
	const struct cw_mapping *mappings;
	struct cw_text_log text_log;
	const struct cw_rates *rates;
	unsigned flags; /* for a dump's header: what has happened since `clear` */

	/* Each cut ends an epoch, and with it the timing of the calls that were open. */
	uint32_t profile_epoch;
	uint32_t profile_first_epoch;
	uint64_t profile_cut_at; /* 0 if the clock cannot be trusted */

	const struct cw_port *port; /* NULL until cw_start() has succeeded */
	struct cw_patch_options options;
	uint64_t ipi_rounds;
	unsigned crashed; /* no lock is waited for any more */
};

extern struct cw_system cw_system;

/* Negative if the clock has stepped back. */
static inline int64_t cw_ticks_between(uint64_t earlier, uint64_t later)
{
	return cw_ticks_apart(earlier, later, cw_system.header->clock_bits);
}

#endif
