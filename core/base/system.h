/* system.h: the port, this CPU, and the root of the library's state. */
#ifndef CW_BASE_SYSTEM_H
#define CW_BASE_SYSTEM_H

#include <callwake/port.h>

#include "base/header.h"
#include "base/image.h"

/* 1 leaves out all that changes what a program does. */
#ifndef CW_PRODUCTION
#define CW_PRODUCTION 0
#endif

#define CW_COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* From <callwake/trampolines.inc>. cw_this_cpu() is stable only with interrupts masked. */
#if CW_MICROCONTROLLER
#if __has_include(<machine.h>)
#include <machine.h>
#endif

extern struct cw_cpu cw_only_cpu;

#define cw_this_cpu()	 (&cw_only_cpu)
#define cw_this_thread() (cw_only_cpu.thread)

uint32_t cw_read_counter(const struct cw_ring *ring);
#else
struct cw_cpu *cw_this_cpu(void);
struct cw_thread *cw_this_thread(void);
#endif

/* Whether the CPU itself tells that it is in a handler, so that a port need not. */
#ifndef CW_KNOWS_HANDLERS
#define CW_KNOWS_HANDLERS   0
#define cw_isa_in_handler() false
#endif

static inline bool cw_is_in_interrupt(const struct cw_thread *thread)
{
	return thread->trap_depth || cw_isa_in_handler();
}

/* Where `top` is when the shadow stack is full. */
static inline struct cw_frame *cw_frames_end(const struct cw_thread *thread)
{
#if CW_REAPING
	return thread->bottom + thread->capacity;
#else
	return thread->last;
#endif
}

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

/* Since cw_start() last ran. */
static inline bool cw_has_moved(void)
{
	return cw_system.port && cw_system.header->is.text_start != (uintptr_t)cw_image.text_start;
}

/* Of cw_clock(). A microcontroller's has all 64, though its records have fewer. */
static inline unsigned cw_clock_bits(const struct cw_header *header)
{
	return CW_MICROCONTROLLER ? 0 : header->clock_bits;
}

/* Negative if the clock has stepped back. */
static inline int64_t cw_ticks_between(uint64_t earlier, uint64_t later)
{
	return cw_ticks_apart(earlier, later, cw_clock_bits(cw_system.header));
}

#endif
