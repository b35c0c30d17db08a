/* many.c: a module with as many functions as can be replaced at once. */
#include "check.h"

#define EIGHT(each, row)                                                                           \
	each(row##0) each(row##1) each(row##2) each(row##3) each(row##4) each(row##5) each(row##6) \
		each(row##7)
#define ALL(each) EIGHT(each, a) EIGHT(each, b) EIGHT(each, c) EIGHT(each, d)

#define DEFINE(name)                          \
	SUBJECT static long many_##name(void) \
	{                                     \
		return OPAQUE(1);             \
	}
#define CALL(name) sum += many_##name();

ALL(DEFINE)

CW_NOTRACE int module_init(void)
{
	long sum = 0;

	ALL(CALL)
	return sum != 32;
}
