/* send.h: sends this boot's trace to the host. */
#ifndef CW_RECORD_SEND_H
#define CW_RECORD_SEND_H

#include "base/print.h"
#include "format/chunk.h"
#include "record/dump.h"

/* The line that a dump or a stream is building. Under the command lock. */
extern struct cw_chunk cw_command_chunk;

/*
 * Declares `name`, which points at a chunk. A small one lies on the stack, and so costs RAM only
 * while a dump is being sent. A large one would be too much there, and is `large`.
 */
#if CW_DENSE_DUMPS
#define CW_DECLARE_CHUNK(name, large) struct cw_chunk *name = (large)
#else
#define CW_DECLARE_CHUNK(name, large) struct cw_chunk name[1] __attribute__((unused))
#endif

struct cw_dump cw_dump_of_this_boot(struct cw_chunk *chunk, cw_writer *write);

/* Under the command lock. The rings are either held, or frozen. */
void cw_send_trace(cw_writer *write, bool rings_are_held);

bool cw_has_trace(void);
uint32_t cw_next_dump_id(void);

/* Puts the readers after the last records of a frozen trace, without any help from other CPUs. */
void cw_readers_to_frozen_end(const struct cw_dump *dump);

#endif
