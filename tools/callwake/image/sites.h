/* sites.h: what each function of an image has at its entry. */
#ifndef SITES_H
#define SITES_H

#include "base/files.h"
#include "image/image.h"

enum verdict {
	TRACEABLE,
	NO_SITE,
	DROPPED, /* it has the nops, and the table has lost it */
	WRONG_NOPS,
	MISALIGNED,
	OUT_OF_REACH,
	TRAP_HANDLER, /* from here on they are unsafe, and `prepare` withdraws their sites */
	SWITCHES_STACKS,
	RETURNS_TWICE,
	OTHER_CONVENTION,
	PASSES_VECTORS,
	WITHDRAWN, /* for a reason that went with the debug information */
	VERDICTS
};

struct site {
	const struct function *function;
	enum verdict verdict;
	bool is_withdrawn;
	size_t number; /* as the library counts, from 1; 0 if it passes over the site */
};

struct sites {
	struct site *all; /* one for each address that has a function, ascending */
	size_t count;
	size_t traceable;
	size_t table_entries;
	uint64_t *strays; /* the pointers of sites that no function owns */
	size_t stray_count;
};

bool is_prepared(const struct image *image);
void survey_sites(const struct image *image, struct sites *sites);
const struct site *site_of(const struct sites *sites, const struct function *function);

/* What is wrong, and how to mend it. */
const char *verdict_text(enum verdict verdict);
const char *verdict_remedy(const struct image *image, enum verdict verdict);

uint64_t need_symbol(const struct image *image, const char *name);
struct bytes need_section(const struct image *image, const char *name);

/* numbers.c. In an image without names, the first gives the commands with patterns as numbers. */
const char *translate_commands(struct image *image, const char *commands);
void warn_of_patterns(const struct image *image, const struct sites *sites, const char *commands);
void set_startup_commands(struct image *image, const char *commands);

#endif
