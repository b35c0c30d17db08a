/* riscv64.c: see subjects.h. Needs the V extension, and so clang. */
#include <riscv_vector.h>

#include "subjects.h"

#define SSTATUS_VS (3 << 9)

WITH(noinline) long subject_plain(long number)
{
	return number + 1;
}

WITH(noinline) long subject_argument(vint64m1_t numbers)
{
	return __riscv_vmv_x_s_i64m1_i64(numbers);
}

WITH(noinline) vint64m1_t subject_result(long number)
{
	return __riscv_vmv_v_x_i64m1(number, 1);
}

WITH(riscv_vector_cc) void subject_vector_cc(void)
{
}

void change_vector_registers(void)
{
	__asm__ volatile("vsetivli zero, 1, e64, m1, ta, ma; vmv.v.i v1, 0; vmv.v.i v8, 0"
			 :
			 :
			 : "v1", "v8", "vl", "vtype");
}

__attribute__((noinline)) static long across_vector_cc(void)
{
	vint64m1_t kept = subject_result(7);

	subject_vector_cc();
	return subject_argument(kept);
}

void call_subjects(void)
{
	__asm__ volatile("csrs sstatus, %0" : : "r"(SSTATUS_VS) : "memory");
	EXPECT(subject_plain(1), 2);
	EXPECT(across_vector_cc(), 7);
}
