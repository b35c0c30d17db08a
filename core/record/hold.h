/* hold.h: holds the rings still while a command reads or changes them. */
#ifndef CW_RECORD_HOLD_H
#define CW_RECORD_HOLD_H

#include <callwake/layout.h>

/* Under the command lock: stops all recording, and lets it go on as cw_recording says. */
int cw_buffers_hold(void);
int cw_buffers_release(void);

/* Opens or closes this CPU's rings as cw_stops says. Interrupts are masked. */
void cw_buffers_follow(struct cw_cpu *cpu);

/* Takes the command lock and holds the rings. The second undoes that, and returns any `error`. */
int cw_reading_begin(void);
int cw_reading_end(int error);

#endif
