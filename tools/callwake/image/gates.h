/* gates.h: the sites of an image whose text is never written. See core/site/gate.h. */
#ifndef IMAGE_GATES_H
#define IMAGE_GATES_H

#include "format/site.h"
#include "image/sites.h"

/* Where the gates lie. The Nth gated function, by address, has the Nth. */
struct gates {
	const struct image *image;
	uint64_t trampoline;
	uint64_t table;
	uint64_t first;
	size_t stride;
	size_t room;
};

struct gates find_gates(const struct image *image);

/*
 * As cw_site_check(), for a site as the compiler or any earlier `prepare` has left it. It also sets
 * `landing_pad` and `is_gated`, given how many gated sites lie before this one.
 */
enum cw_site_verdict check_gate(const struct gates *gates, struct site *site, size_t before);

/* Sets `is_gated` and the numbers anew. Each of `lists` holds patterns, as a command takes them. */
void choose_gates(const struct image *image, struct sites *sites, const GPtrArray *lists);

/* Makes each site as `is_gated` says. */
void write_gates(const struct image *image, const struct sites *sites);

/* For a pattern that matches only functions without a gate. */
_Noreturn void die_of_closed_gate(const struct image *image, const char *pattern);

#endif
