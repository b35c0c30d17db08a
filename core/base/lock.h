/* lock.h: the command lock. */
#ifndef CW_BASE_LOCK_H
#define CW_BASE_LOCK_H

#include <callwake/base.h>

/*
 * The command lock serialises all changes of text, subscribers and buffers.
 * Taking it fails in an interrupt or a hook, after a time-out, and after a crash.
 */
int cw_lock(void);
int cw_unlock(int result); /* returns `result` */
bool cw_lock_is_wanted(void);

/* From any context: runs `work` under the lock, now if it is free, or else when its holder ends. */
void cw_lock_or_defer(void (*work)(void));

#endif
