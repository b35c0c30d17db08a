/* send.h: sends this boot's trace to the host. */
#ifndef CW_RECORD_SEND_H
#define CW_RECORD_SEND_H

#include "format/chunk.h"
#include "record/dump.h"

extern struct cw_chunk cw_command_chunk; /* under the command lock, as is the next */

void cw_buffers_dump(void (*write)(const char *text, size_t length), bool rings_are_held);
bool cw_has_trace(void);
struct cw_dump cw_dump_of_this_boot(struct cw_chunk *chunk,
				    void (*write)(const char *text, size_t length));
uint32_t cw_next_dump_id(void);

/* Puts the readers after the last records of a frozen trace, without any help from other CPUs. */
void cw_readers_to_frozen_end(const struct cw_dump *dump);

#endif
