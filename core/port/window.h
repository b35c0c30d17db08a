/* window.h: the restartable recorders' windows. */
#ifndef CW_PORT_WINDOW_H
#define CW_PORT_WINDOW_H

#include <callwake/base.h>

/* A stretch that must start again when interrupted. */
struct cw_window {
	uintptr_t start;
	uintptr_t restart;
	uintptr_t has_counted_words; /* the ring's `notes` has grown by `uncommitted` */
	uintptr_t end;
};

/* From <callwake/trampolines.inc>, by ascending address. The masked recorders have none. */
extern const struct cw_window cw_restart_windows[], cw_restart_windows_end[];

static inline size_t cw_window_count(void)
{
	return ((uintptr_t)cw_restart_windows_end - (uintptr_t)cw_restart_windows) /
	       sizeof(struct cw_window);
}

#endif
