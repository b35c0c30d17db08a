/* reap.h: drops calls that will never return. */
#ifndef CW_PORT_REAP_H
#define CW_PORT_REAP_H

#include <callwake/hook.h>
#include <callwake/layout.h>

/* At an entry that takes the slow path, before any subscriber sees it. */
void cw_reap_dead_calls(struct cw_thread *thread, const struct cw_regs *regs);

#endif
