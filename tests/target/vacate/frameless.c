/* frameless.c: built without frame records, like much assembly, so a walk misses their callers. */
#include "vacate.h"

void frameless_call(void)
{
	leaf();
	OPAQUE(0);
}

void frameless_sleep(void)
{
	sleep_at_gate();
	OPAQUE(0);
}
