/* memory.h: the port's memory, and when it may be given back. */
#ifndef CW_BASE_MEMORY_H
#define CW_BASE_MEMORY_H

#include "base/turnstile.h"

/*
 * A freeze and a crash read the trace without the command lock, and pass this turnstile instead. It
 * is closed while the rings are laid out anew, and no memory is freed while anyone is inside.
 */
extern struct cw_turnstile cw_lockless_readers;

int cw_await_lockless_readers(void);

/* port.alloc() and port.free(), where the port has them. Unlink memory before freeing it. */
void *cw_alloc(size_t size);
void cw_free(void *memory);

#endif
