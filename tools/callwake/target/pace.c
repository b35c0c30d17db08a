/*
 * pace.c: a line's first character goes alone. The smallest UART has room for that one while its
 * firmware is busy, and the echo shows that the console is reading again.
 */
#include <glib.h>
#include <string.h>

#include "base/clock.h"
#include "base/message.h"
#include "target/pace.h"

#define SETTLE_MS     50
#define FIRST_ECHO_MS 1000
#define DOUBT_MS      2000
#define PAUSE_MS      20

static bool ends_line(char character)
{
	return character == '\r' || character == '\n';
}

size_t pace_take(struct pace *pace, const char **text, size_t *length)
{
	size_t most = MIN(*length, pace->is_in_line ? PACE_PIECE : 1);
	bool is_second_half = pace->follows_return && **text == '\n';
	char *awaited = pace->awaited;
	size_t taken = 0;

	do {
		char character = (*text)[taken++];

		pace->is_in_line = !ends_line(character);
		pace->follows_return = character == '\r';
		if (!is_second_half && (g_ascii_isprint(character) || ends_line(character)))
			*awaited++ = (char)(ends_line(character) ? '\n' : character);
	} while (taken < most && pace->is_in_line);

	*awaited = '\0';
	pace->echoed = 0;
	pace->heard_more = false;
	pace->sent_at = now_ms();
	*text += taken;
	*length -= taken;
	return is_second_half ? 0 : taken;
}

void pace_hear(struct pace *pace, const char *text, size_t length)
{
	for (size_t i = 0; i < length; i++) {
		if (text[i] && text[i] == pace->awaited[pace->echoed])
			pace->echoed++;
		else if (text[i] != '\r')
			pace->heard_more = true;
		pace->last_heard = text[i];
	}
	pace->heard_at = now_ms();
}

/* One character among other output may be chance, unless the output stops right after it. */
static bool trusts_echo(const struct pace *pace, int64_t waited)
{
	bool is_lone = pace->is_in_line && !pace->awaited[1];

	if (!is_lone || !pace->heard_more || waited > DOUBT_MS)
		return true;
	return pace->last_heard == pace->awaited[0] && now_ms() > pace->heard_at + SETTLE_MS;
}

bool pace_is_ready(struct pace *pace, int64_t patience_ms)
{
	int64_t waited = now_ms() - pace->sent_at;

	if (!pace->awaited[0])
		return true;
	if (!pace->awaited[pace->echoed]) {
		pace->has_echoed = true;
		pace->is_mute = false;
		return trusts_echo(pace, waited);
	}
	if (!pace->is_mute && waited > (pace->has_echoed ? patience_ms : FIRST_ECHO_MS)) {
		if (pace->has_echoed)
			warn("the console has stopped echoing, so it may lose some input");
		pace->is_mute = true;
	}
	return pace->is_mute && waited > PAUSE_MS;
}
