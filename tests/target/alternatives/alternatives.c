/* alternatives.c: chooses between sequences before the library starts, and finds them in the log.
 */
#include <callwake/alternative.h>

#include "check.h"

#if defined(__aarch64__)
#define SET(number) "mov %0, #" #number
#elif defined(__riscv)
#define SET(number) "li %0, " #number
#elif defined(__loongarch__)
#define SET(number) "ori %0, $zero, " #number
#else
#define SET(number) "mov $" #number ", %0"
#endif

#define PRESENT 40
#define ABSENT	3

SUBJECT static long chosen(void)
{
	long tens;
	long ones;

	__asm__ volatile(CW_ALTERNATIVE(SET(1), PRESENT, SET(2)) : "=r"(tens));
	__asm__ volatile(CW_ALTERNATIVE(SET(3), ABSENT, SET(4)) : "=r"(ones));
	return 10 * tens + ones;
}

int __real_cw_start(const struct cw_port *port);
int __wrap_cw_start(const struct cw_port *port);

CW_NOTRACE int __wrap_cw_start(const struct cw_port *port)
{
	return cw_apply_alternatives(port, UINT64_C(1) << PRESENT) ?: __real_cw_start(port);
}

int main(void)
{
	CHECK_EQUAL(chosen(), 23);
	CHECK_EQUAL(cw_apply_alternatives(NULL, 1 << ABSENT), CW_ECONTEXT);
	COMMAND("patch log 1M; dump");
	return 0;
}
