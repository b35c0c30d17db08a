/* vacate.h: what this program shares with tests/modules/lodger. */
#ifndef VACATE_H
#define VACATE_H

#include "check.h"

/* Set by module_init(). The first calls `step` until `may_leave` is set, and at least once. */
extern long (*lodger_loop)(void (*step)(void));
extern thrd_start_t lodger_thread;

extern atomic_bool may_leave;

/* frameless.c. They call these of vacate.c. */
void frameless_call(void);
void frameless_sleep(void);
void leaf(void);
void sleep_at_gate(void);

#endif
