/* snapshot.h: makes the dump that a target would send, from its memory alone. */
#ifndef CAPTURE_SNAPSHOT_H
#define CAPTURE_SNAPSHOT_H

#include "base/files.h"
#include "base/findings.h"
#include "base/header.h"
#include "base/system.h"
#include "capture/memory.h"
#include "image/image.h"

/* The library's state, rebuilt in the host's own structures. It is never freed. */
struct snapshot {
	struct cw_header *header;
	struct cw_system *system;     /* NULL if a reset has cleared it, or it cannot be read */
	struct cw_findings *findings; /* may be NULL */
	bool is_damaged;
};

/* Takes only the `newest` records of each ring, unless that is 0. Warns of what it leaves out. */
struct snapshot take_snapshot(const struct memory *memory, const struct image *image,
			      uint64_t newest);

/*
 * snapshot_findings.c. `system` is the address of the target's cw_system. Returns NULL if its
 * library keeps none. Leaves out what makes no sense, with a warning.
 */
struct cw_findings *fetch_findings(const struct memory *memory, const struct image *image,
				   uint64_t system, bool *is_damaged);

/* snapshot_dump.c. The caller frees the text. */
struct bytes snapshot_as_dump(const struct snapshot *snapshot);

#endif
