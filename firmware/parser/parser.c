/*
 * parser.c: a parser of settings, with its tests. It runs on microcontrollers too.
 * docs/how-to/stack-depth.md finds what takes its stack, and coverage.md what its tests miss.
 */
#include <stdio.h>
#include <stdlib.h>

#define STEP __attribute__((noinline))

#define NAME_SIZE 160

static const char *next;

static int is_digit(char c)
{
	return c >= '0' && c <= '9';
}

STEP static int parse_number(void)
{
	int number = 0;

	while (is_digit(*next))
		number = 10 * number + *next++ - '0';
	return number;
}

STEP static int parse_negative(void)
{
	next++;
	return -parse_number();
}

STEP static int report_error(void)
{
	printf("cannot parse '%s'\n", next);
	exit(EXIT_FAILURE);
}

/* The planted fault: every level of nesting has room for a whole name. */
STEP static int parse_list(void)
{
	char name[NAME_SIZE];
	int sum = 0;

	name[0] = *next++;
	__asm__("" : : "r"(name) : "memory"); /* or the compiler would shrink it */
	while (*next != ']') {
		if (*next == '[')
			sum += parse_list();
		else if (*next == '-')
			sum += parse_negative();
		else
			sum += is_digit(*next) ? parse_number() : report_error();
		next += *next == ',';
	}
	next++;
	return name[0] == '[' ? sum : 0;
}

STEP static int sum_of(const char *text)
{
	int sum;

	next = text;
	sum = parse_list();
	return *next ? report_error() : sum;
}

/* The other planted fault: no test has a negative number, or a mistake. */
int main(void)
{
	int passed = sum_of("[1,2]") == 3 && sum_of("[1,[2,[3,[4,[5,[6]]]]]]") == 21;

	puts(passed ? "passed" : "failed");
	return !passed;
}
