/* filtered.h: `function` and `graph` with options. */
#ifndef CW_RECORD_FILTERED_H
#define CW_RECORD_FILTERED_H

#include <callwake.h>
#include <callwake/hook.h>

#include "hook/return.h"

struct cw_hook *cw_filtered_hook(enum cw_recorder recorder);

/* With interrupts masked. The shadow stack must have room. */
void cw_filtered_hook_return(struct cw_thread *thread, struct cw_regs *regs, uint64_t scope);

cw_return_handler cw_filtered_returned;
cw_return_handler cw_floats_returned;

#endif
