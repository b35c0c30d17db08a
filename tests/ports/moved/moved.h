/* moved.h: what moved.c and switch.c share. */
#ifndef MOVED_H
#define MOVED_H

#include <callwake/key.h>

extern struct cw_key verbose;

void add(void);
CW_DECLARE_STATIC_CALL(add);

bool moved_start(void);
int switch_over(void (*target)(void));

#endif
