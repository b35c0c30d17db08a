/* memory.c: the port's memory, and when it may be given back. */
#include "base/error.h"
#include "base/turnstile.h"
#include "base/memory.h"
#include "base/system.h"
#include "base/wait.h"

struct cw_turnstile cw_lockless_readers;

void *cw_alloc(size_t size)
{
	return cw_system.port->alloc ? cw_system.port->alloc(size) : NULL;
}

int cw_await_lockless_readers(void)
{
	struct cw_wait wait = cw_wait_begin();

	while (!cw_turnstile_is_empty(&cw_lockless_readers)) {
		if (!cw_wait_more_yielding(&wait))
			return cw_fail(
				CW_ETIMEDOUT,
				"a freeze or a crash was still reading the trace after %u ms",
				cw_timeout_ms());
	}
	return 0;
}

/* Memory that a reader may still be in is better lost than reused. */
void cw_free(void *memory)
{
	if (memory && cw_system.port->free && !cw_await_lockless_readers())
		cw_system.port->free(memory);
}
