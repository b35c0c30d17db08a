/* window.h: the restartable recorders' windows. */
#ifndef CW_PORT_WINDOW_H
#define CW_PORT_WINDOW_H

#include <callwake/base.h>

/*
 * From <callwake/trampolines.inc>: the stretches that must start again when interrupted, up to one
 * that starts at 0. The masked recorders have none.
 */
struct cw_window {
	uintptr_t start;
	uintptr_t end;
};

extern const struct cw_window cw_restart_windows[];

#endif
