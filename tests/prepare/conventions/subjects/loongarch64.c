/* loongarch64.c: see subjects.h. QEMU 7.2 has no vector unit, so these go in pairs of registers. */
#include "subjects.h"

typedef long pair __attribute__((vector_size(16)));

WITH(noinline) long subject_plain(long number)
{
	return number + 1;
}

WITH(noinline) long subject_argument(pair numbers)
{
	return numbers[1];
}

WITH(noinline) pair subject_result(long number)
{
	return (pair){ 0, number };
}

void change_vector_registers(void)
{
}

void call_subjects(void)
{
	EXPECT(subject_plain(1), 2);
	EXPECT(subject_argument(subject_result(7)), 7);
}
