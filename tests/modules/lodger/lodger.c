/* lodger.c: a module that threads stay in for as long as the test likes. */
#include "vacate/vacate.h"

SUBJECT static long loop(void (*step)(void))
{
	do
		step();
	while (!may_leave);
	return OPAQUE(0);
}

static int return_at_once(void *unused)
{
	(void)unused;
	return 0;
}

int module_init(void)
{
	lodger_loop = loop;
	lodger_thread = return_at_once;
	return 0;
}
