/* watch.h: tells the lines of a dump from the rest of a console's output, as it arrives. */
#ifndef WATCH_H
#define WATCH_H

#include <glib.h>

#include "capture/capture.h"

struct watch {
	GString *other_output; /* all that is no dump's; the caller takes it from here */
	unsigned dumps_ended;
	uint64_t lines;

	/* The start of a line that may be a dump's, or the line that is one. */
	char held[2 * CW_CHUNK_MAX];
	size_t length;
	bool skips_line_end; /* that of a dump's line */

	/* The dump that is arriving. */
	bool in_dump;
	uint64_t dump_id;
	uint64_t sequence;
	uint64_t missing;
	uint64_t records;
	GArray *rings; /* struct watched_ring */
};

void watch_begin(struct watch *watch);
void watch_text(struct watch *watch, const char *text, size_t length);
void watch_flush(struct watch *watch); /* when nothing has come for a while */

#endif
