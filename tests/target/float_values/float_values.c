/* float_values.c: calls with floating-point values. It runs on microcontrollers too. */
#include <stdio.h>

#define SUBJECT __attribute__((noinline))

static volatile float single = 1.5f;
static volatile double wide = -0.1;
static volatile int whole = 7;

/* Global, so that the optimiser leaves their arguments alone. */
float scale(float value, int by);
double mix(float first, double second);
int slow(float outer, float inner);
float around(float value);

SUBJECT float scale(float value, int by)
{
	return value * (float)by;
}

SUBJECT double mix(float first, double second)
{
	return second + first;
}

SUBJECT int slow(float outer, float inner)
{
	for (volatile int i = 0; i < 20000; i++)
		continue;
	return outer > inner;
}

SUBJECT float around(float value)
{
	return slow(value * 2, value * 4) ? 0 : value + 1;
}

int main(void)
{
	return scale(single, whole) != 10.5f || mix(single, wide) != 1.4 || around(single) != 2.5f;
}
