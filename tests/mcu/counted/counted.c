/* counted.c: recursion, tail calls and callbacks, in this file and in newlib. */
#include <stdlib.h>
#include <string.h>

#include <callwake.h>

#define VALUES 20

static int values[VALUES];
static volatile int sink;

__attribute__((noinline)) static int compare(const void *one, const void *other)
{
	return *(const int *)one - *(const int *)other;
}

__attribute__((noinline)) static int fibonacci(int n)
{
	sink = n;
	return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

__attribute__((noinline)) static long parse(const char *text)
{
	return strtol(strchr(text, '=') + 1, NULL, 0);
}

int main(void)
{
	static const char *volatile setting = "step=7";

	if (cw_trace_graph("*"))
		return EXIT_FAILURE;
	for (int i = 0; i < VALUES; i++)
		values[i] = i * (int)parse(setting) % VALUES;
	qsort(values, VALUES, sizeof(*values), compare);
	sink = fibonacci(9);
	return cw_trace_off() ?: cw_dump();
}
