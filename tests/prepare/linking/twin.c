/* twin.c: a static function with the name of a global one. */
#include "check.h"

int call_twin(void);

SUBJECT static int twin(void)
{
	return 6;
}

int call_twin(void)
{
	return twin();
}
