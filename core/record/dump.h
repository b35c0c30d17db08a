/*
 * dump.h: sends the rings as a dump.
 * None of this names a variable of the library, so the host tool runs it too, on a copy of RAM.
 */
#ifndef CW_RECORD_DUMP_H
#define CW_RECORD_DUMP_H

#include "base/findings.h"
#include "base/header.h"
#include "base/system.h"
#include "base/thread.h"
#include "format/chunk.h"

struct cw_dump {
	struct cw_chunk *chunk;
	struct cw_header *header;
	/* NULL for an earlier boot, of which only the rings are left. */
	const struct cw_system *system;
	bool (*threads_any)(cw_thread_visitor *visit, void *context);
	uint64_t now; /* up to when open calls are profiled; 0 if the time is not known */

	/* Set if this is part of a stream, which has sent some of the records already. */
	bool (*was_streamed)(const struct cw_ring *ring, uint64_t number);
	bool after_crash;
#if CW_FINDINGS
	const struct cw_findings *findings; /* may be NULL */
#endif
};

static inline bool cw_dump_is_of_stream(const struct cw_dump *dump)
{
	return CW_STREAM && dump->was_streamed;
}

static inline bool cw_dump_is_of_previous_boot(const struct cw_dump *dump)
{
	return CW_RETENTION && !dump->system;
}

/* On another CPU, a command may still be using the ring's usual reader. */
static inline struct cw_reader *cw_dump_reader(const struct cw_dump *dump, struct cw_ring *ring)
{
	return CW_SMP && dump->after_crash ? &ring->crash_reader : &ring->reader;
}

/* The first sends it all, back from where the readers stand; a stream uses the rest. */
void cw_dump_all(const struct cw_dump *dump);
void cw_dump_summary(const struct cw_dump *dump);
void cw_dump_pack_records(const struct cw_dump *dump, struct cw_ring *ring);

/* dump_findings.c. The second sends the peaks' records that their rings no longer hold. */
void cw_dump_findings(const struct cw_dump *dump);
void cw_dump_kept_records(const struct cw_dump *dump);

#endif
