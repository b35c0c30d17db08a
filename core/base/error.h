/* error.h: how a call reports why it failed. */
#ifndef CW_BASE_ERROR_H
#define CW_BASE_ERROR_H

#include <callwake/module.h> /* for cw_fail(), which loaders use too */

#if !CW_MESSAGES
/* The compiler still checks the message's arguments, but they are never evaluated. */
#define cw_fail(error, ...) __extension__({ 0 ? cw_fail(error, __VA_ARGS__) : (error); })
#endif

/* What a call returns that needs a switch of <callwake/config.h> which is off. */
#define cw_left_out(switch) cw_fail(CW_EUNSUPPORTED, "this library was built without %s", #switch)

#if CW_CONSOLE
/* Both tell the console where in a command's line the error lies, and return the error. */
int cw_blame(const char *place, int error);
int cw_reject_at(const char *place, const char *format, ...) CW_PRINTF(2);
#else
static inline int cw_blame(const char *place, int error)
{
	(void)place;
	return error;
}

#define cw_reject_at(place, ...) cw_blame(place, cw_fail(CW_EINVAL, __VA_ARGS__))
#endif

/* A mistake at `word`, which the message may quote with "%.*s". */
#define cw_reject(word, ...) cw_reject_at((word).start, __VA_ARGS__)

#endif
