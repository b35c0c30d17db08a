/* pace.h: sends to a console no faster than it echoes, since a UART holds no sender back. */
#ifndef PACE_H
#define PACE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PACE_PIECE 64

struct pace {
	bool is_in_line;
	bool follows_return;
	bool has_echoed;
	bool is_mute; /* it does not echo, so pauses must do */

	char awaited[PACE_PIECE + 1];
	size_t echoed;	 /* of `awaited` */
	bool heard_more; /* than the echo */
	char last_heard;
	int64_t sent_at;
	int64_t heard_at;
};

/* Takes a piece off the text, and returns its length. That is 0 for the LF of a CR LF. */
size_t pace_take(struct pace *pace, const char **text, size_t *length);
void pace_hear(struct pace *pace, const char *text, size_t length);

/* Whether the next piece may go. A console that has echoed before gets `patience_ms` to do so. */
bool pace_is_ready(struct pace *pace, int64_t patience_ms);

#endif
