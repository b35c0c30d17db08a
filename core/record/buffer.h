/* buffer.h: the rings' memory, and holding the rings still for a command. */
#ifndef CW_RECORD_BUFFER_H
#define CW_RECORD_BUFFER_H

#include <callwake.h>
#include <callwake/port.h>

void cw_cpu_count_events(const struct cw_cpu *cpu, struct cw_counts *counts);

int cw_buffers_init(const struct cw_port *port);
int cw_buffers_join(struct cw_cpu *cpu, unsigned id);
void cw_buffers_follow(struct cw_cpu *cpu);

/* Under the command lock: stops all recording, and lets it go on as cw_recording says. */
int cw_buffers_hold(void);
int cw_buffers_release(void);

/* Calls `read` with the rings standing still. Takes the command lock. */
int cw_buffers_read(void (*read)(void *context), void *context);

#endif
