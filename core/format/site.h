/* site.h: an entry in the table of sites, and the check that a function has a usable site. */
#ifndef CW_FORMAT_SITE_H
#define CW_FORMAT_SITE_H

#include "format/isa.h"

/* `callwake prepare` writes the image's, by ascending offset, and sets the first three fields. */
struct cw_site {
	uint32_t offset; /* of the function, from the start of the image's text */
	union {
		uint8_t traits; /* masking this gives the size of the landing pad in one step */
		struct {
			uint8_t has_floats : 1; /* among its parameters, or as its result */
			uint8_t : 1;
			uint8_t has_landing_pad : 1;
			uint8_t range : 4;   /* its index in cw_ranges */
			uint8_t has_run : 1; /* under `cover`. Any context may set it, as its
						neighbours never change */
		};
	};
	uint8_t state;	/* what the text holds */
	uint8_t wanted; /* what the next batches make it hold */

	uint8_t marks; /* see selection.h; commands change these even while a batch is pending */
} __attribute__((may_alias));

#define CW_LANDING_PAD_SIZE 4
#define CW_SITE_COVERED	    (1 << 7) /* in `marks`: `cover` would know if it had run */

_Static_assert(sizeof(struct cw_site) == 8, "the linker fragment leaves 8 bytes for each site");

/* All zeros until `callwake prepare` has run. */
struct cw_site_counts {
	uint32_t is_prepared;
	uint32_t usable;   /* the entries in the table */
	uint32_t unusable; /* sites that were left out of it, other than withdrawn ones */
};

/*
 * A module's table lists the addresses of its sites' pointers. `callwake prepare` cannot know
 * those, so it writes offsets from the module's start, with this added. No address looks like that.
 */
#define CW_RELATIVE_ENTRY (UINT64_C(0x5c5c5c5c) << 32)

enum cw_site_verdict {
	CW_SITE_USABLE,
	CW_SITE_LACKS_NOPS,
	CW_SITE_LACKS_POINTER,
	CW_SITE_WITHDRAWN, /* `callwake prepare` has zeroed its pointer, as it must not be hooked */
	CW_SITE_MISALIGNED,
	CW_SITE_OUT_OF_REACH,
};

/* What the sites of one image or module have in common. */
struct cw_site_context {
	const struct cw_isa_ops *isa;
	const uintptr_t *trampolines; /* NULL if they are not known yet */
	uintptr_t nobody;	      /* what the pointer of an armed site holds; 0 if not known */
};

/*
 * Judges the function at the address `function`, given `size` of its bytes at `code`, and the
 * pointer's before them. Accepts what the compiler leaves, and what `callwake prepare --arm` does.
 */
enum cw_site_verdict cw_site_check(const struct cw_site_context *context, uintptr_t function,
				   const uint8_t *code, size_t size, size_t *landing_pad);

#endif
