/* image.h: what the linker laid out. */
#ifndef CW_BASE_IMAGE_H
#define CW_BASE_IMAGE_H

#include <callwake/config.h>
#include <callwake/format.h>

#include "format/site.h"

/* The room for start-up commands, with their terminator. */
#define CW_STARTUP_SIZE 1024

struct cw_image {
	const char *text_start;
	const char *text_end;
	struct cw_site *sites;	      /* as many as cw_site_counts says */
	const uintptr_t *jumps_start; /* sorted, if the image is prepared */
	const uintptr_t *jumps_end;
	const struct cw_names *names;
	const char *startup_commands;
	const uint32_t *build_id_start;
	const uint32_t *build_id_end;
#if CW_PROBES
	const char *probe_slots;
#endif
#if CW_MODULES
	const char *veneers; /* for text that is far from the trampolines, or NULL */
#endif
};

extern const struct cw_image cw_image;

/* `callwake prepare` writes this into the file. */
#if CW_MICROCONTROLLER
extern const struct cw_site_counts cw_site_counts;
#else
extern struct cw_site_counts cw_site_counts;
#endif

/* Memory that has moved. */
struct cw_shift {
	uintptr_t from;
	size_t size;
	uintptr_t distance;
};

static inline uintptr_t cw_shifted(const struct cw_shift *shift, uintptr_t address)
{
	return address - shift->from <= shift->size ? address + shift->distance : address;
}

/* Under CW_BARE_GATES, these are all that is left of the table of sites. */
extern uint8_t cw_gates[CW_MAX_GATES];

#endif
