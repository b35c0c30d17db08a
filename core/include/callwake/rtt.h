/* rtt.h: a console through a debug probe, for a 32-bit board that has no UART to spare. */
#ifndef CALLWAKE_RTT_H
#define CALLWAKE_RTT_H

#include <callwake/base.h>

CW_BEGIN_DECLS

/* Makes the control block, which a debugger then finds in RAM, or by the symbol _SEGGER_RTT. */
void cw_rtt_start(void);

/*
 * For port.write, in one context at a time. It waits for room for as long as the host goes on
 * reading. After a second without that, it drops what does not fit, until the host reads again.
 */
void cw_rtt_write(const char *text, size_t length);
size_t cw_rtt_dropped(void); /* bytes */

/* The next character from the host, or -1. */
int cw_rtt_get(void);

CW_END_DECLS

#endif
