/* buffer.h: the rings' memory. */
#ifndef CW_RECORD_BUFFER_H
#define CW_RECORD_BUFFER_H

#include <callwake.h>
#include <callwake/port.h>

#include "base/header.h"

#define CW_MIN_BYTES_PER_CPU 1024
#define CW_CACHE_LINE	     (CW_MICROCONTROLLER ? 8 : 128) /* the longest that we know of */

static inline unsigned cw_cpu_limit(const struct cw_port *port)
{
	return CW_SMP && port->cpus ? port->cpus : 1;
}

/* The part of port.buffer that is for slots: all that follows the header. */
static inline char *cw_own_slots(struct cw_header *header)
{
	size_t size = cw_header_size(&header->is);

	return (char *)header + size + -size % CW_CACHE_LINE;
}

int cw_buffers_init(const struct cw_port *port);
void cw_header_take_rate(struct cw_header *header, const struct cw_port *port);
int cw_buffers_join(struct cw_cpu *cpu, unsigned id);

/* Shares `memory` out among the rings, which nobody may be writing or reading, and empties them. */
void cw_buffers_lay_out(const struct cw_port *port, char *memory, size_t bytes_per_cpu);

void cw_cpu_count_events(const struct cw_cpu *cpu, struct cw_counts *counts);

#endif
