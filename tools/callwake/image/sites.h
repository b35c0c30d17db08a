/* sites.h: what each function of an image has at its entry. */
#ifndef SITES_H
#define SITES_H

#include <glib.h>

#include "image/image.h"

enum verdict {
	TRACEABLE,
	NO_SITE,
	WRONG_NOPS,
	MISALIGNED,
	HAS_TYPE_HASH,
	OUT_OF_REACH,
	TRAP_HANDLER, /* from here on they are unsafe, and `prepare` withdraws their sites */
	SWITCHES_STACKS,
	RETURNS_TWICE,
	OTHER_CONVENTION,
	PASSES_VECTORS,
	NAKED_HANDLER,
	SECURE_ENTRY,
	NESTED_FUNCTION,
	WITHDRAWN, /* for a reason that went with the debug information */
	VERDICTS
};

static inline bool is_unsafe(enum verdict verdict)
{
	return verdict >= TRAP_HANDLER;
}

/* The functions of one source file. */
struct unit {
	const char *file;
	size_t functions;
	size_t without_site;
	size_t with_wrong_nops;
	const char *example; /* of those without a site */
	bool has_library_names;
	bool has_flag; /* as far as its compiler tells; clang does not */
};

struct site {
	const struct function *function;
	struct unit *unit;
	size_t landing_pad;
	enum verdict verdict;
	bool is_withdrawn;
	bool is_gated;
	bool is_library; /* one of libcallwake's own functions */
	size_t number;	 /* as the library counts, from 1; 0 if it passes over the site */
};

struct sites {
	struct site *all; /* one for each address that has a function, ascending */
	size_t count;
	size_t traceable; /* that have a number; in a gated image, only the gated ones do */
	GPtrArray *units; /* in the order of their first functions */
};

#define for_each_site(sites, site) \
	for (struct site *site = (sites)->all; site < (sites)->all + (sites)->count; site++)

bool is_padding(const struct image *image, const uint8_t *code, size_t size);
size_t site_size_before(const struct image *image); /* its function's address */
bool is_prepared(const struct image *image);
void read_trampolines(const struct image *image, uint64_t trampolines[CW_TRAMPOLINES]);
void survey_sites(const struct image *image, struct sites *sites);
const struct site *site_of(const struct sites *sites, const struct function *function);

bool has_library_prefix(const char *name);
bool is_library_unit(const struct unit *unit);

/* What is wrong, and how to mend it. */
const char *verdict_text(enum verdict verdict);
const char *verdict_remedy(const struct image *image, enum verdict verdict);

/* numbers.c. Translating plans the probes, and in an image without names, turns patterns into
 * numbers. */
char *sites_as_numbers(const bool *chosen,
		       size_t count); /* by number, and one more that is false */
const char *translate_commands(struct image *image, const char *commands);
void warn_of_patterns(const struct image *image, const struct sites *sites, const char *commands);
bool starts_by_numbers(const struct image *image);
void set_startup_commands(struct image *image, const char *commands);

#endif
