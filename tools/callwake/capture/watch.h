/* watch.h: tells the lines of a dump from the rest of a console's output, as it arrives. */
#ifndef WATCH_H
#define WATCH_H

#include "capture/capture.h"

struct watch {
	void (*pass_on)(const char *text, size_t length); /* gets the rest */
	unsigned dumps_ended;
	uint64_t lines;

	/* The start of a line that may be a dump's, or the line that is one. */
	char held[2 * CW_CHUNK_MAX];
	size_t length;
	bool skips_line_end;

	bool in_dump;
	uint64_t dump_id;
	uint64_t sequence;
	uint64_t missing;
	uint64_t records;
	struct watched_ring {
		uint64_t cpu;
		uint64_t lane;
		uint64_t end;
		uint64_t reached;
	} *rings;
	size_t ring_count;
};

void watch_text(struct watch *watch, const char *text, size_t length);
void watch_flush(struct watch *watch); /* when nothing has come for a while */

#endif
