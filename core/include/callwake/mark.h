/*
 * mark.h: your own events in the trace, from any context.
 * Each costs one nop while no recorder is on, and then evaluates none of its arguments.
 * The first 63 bytes of a name are copied, so it need not last.
 */
#ifndef CALLWAKE_MARK_H
#define CALLWAKE_MARK_H

#include <callwake/format.h>
#include <callwake/key.h>

CW_BEGIN_DECLS

#define cw_mark(name)		   CW_MARK(CW_MARK_INSTANT, name, 0, 0)
#define cw_mark_value(name, value) CW_MARK(CW_MARK_INSTANT, name, 1, value)
#define cw_counter(name, value)	   CW_MARK(CW_MARK_COUNTER, name, 1, value)

/* A span ends in the thread that began it, under the same name. It need not nest with calls. */
#define cw_span_begin(name) CW_MARK(CW_MARK_BEGIN, name, 0, 0)
#define cw_span_end(name)   CW_MARK(CW_MARK_END, name, 0, 0)

#define CW_MARK(kind, name, has_value, value)                                    \
	do {                                                                     \
		if (cw_key_is_on(cw_recorder_key))                               \
			cw_record_mark(kind, name, has_value, (int64_t)(value)); \
	} while (0)

extern struct cw_key cw_recorder_key;

/* A module has no static keys, and calls this instead. */
void cw_record_mark(enum cw_mark_kind kind, const char *name, cw_bool has_value, int64_t value);

CW_END_DECLS

#endif
