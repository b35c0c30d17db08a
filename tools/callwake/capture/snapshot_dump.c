/* snapshot_dump.c: runs the library's own dump code on a snapshot. */
#include <glib.h>

#include "base/clock.h"
#include "base/files.h"
#include "capture/snapshot.h"
#include "record/dump.h"
#include "record/reader.h"

/* The library gives these two callbacks no context, since a target has only one of each. */
static struct {
	struct cw_thread *threads;
	GString *text;
} target;

static bool threads_any(cw_thread_visitor *visit, void *context)
{
	struct cw_thread *thread = target.threads;

	while (thread && !visit(thread, context))
		thread = thread->next;
	return thread;
}

static void write_text(const char *line, size_t length)
{
	g_string_append_len(target.text, line, (gssize)length);
}

struct bytes snapshot_as_dump(const struct snapshot *snapshot)
{
	struct cw_chunk chunk = { .write = write_text };
	struct cw_dump dump = { .chunk = &chunk,
				.header = snapshot->header,
				.system = snapshot->system,
				.threads_any = threads_any,
				.findings = snapshot->findings };
	size_t size;

	target.threads = snapshot->system ? snapshot->system->threads : NULL;
	target.text = g_string_new("");
	cw_chunks_start(&chunk, (uint32_t)now_ms(), 0);
	cw_readers_to_end(dump.header);
	cw_dump_all(&dump);
	size = target.text->len;
	return (struct bytes){ (uint8_t *)g_string_free(target.text, FALSE), size };
}
