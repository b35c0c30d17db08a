/* linking.c: a console, with globals that are named like other files' static functions. */
#include "check.h"
#include "linking.h"

volatile int apply; /* static functions of the library have these two names */

SUBJECT int replace(void)
{
	return (int)OPAQUE(1);
}

int substitute(void) __attribute__((alias("replace")));

SUBJECT int twin(void)
{
	return 2;
}

__attribute__((visibility("hidden"))) volatile int hidden_variable = 3;

__attribute__((visibility("hidden"))) SUBJECT int hidden_function(void)
{
	return 4;
}

SUBJECT static int private_function(void)
{
	return 5;
}

int main(void)
{
	const char *line;

	CHECK_EQUAL(replace() + twin() + hidden_function() + private_function() + call_twin(), 18);
	while ((line = k_read_command("")))
		k_command(line);
	printf("apply: %d\nreplace: %d\n", apply, replace());
	return hidden_variable != 3;
}
