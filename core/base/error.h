/* error.h: how a call reports why it failed. */
#ifndef CW_BASE_ERROR_H
#define CW_BASE_ERROR_H

#include <callwake/module.h> /* for cw_fail(), which loaders use too */

/* Tells where in a command's line the last error lies. Returns `error`. */
int cw_blame(const char *place, int error);

/* A mistake at `word`, which the message may quote with "%.*s". */
#define cw_reject(word, ...) cw_blame((word).start, cw_fail(CW_EINVAL, __VA_ARGS__))

#endif
