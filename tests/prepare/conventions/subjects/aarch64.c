/* aarch64.c: see subjects.h. Needs SVE. */
#include <arm_sve.h>

#include "subjects.h"

WITH(noinline) void ordinary(void)
{
}

WITH(aarch64_vector_pcs) void subject_vector_pcs(void)
{
}
CALLER(across_vector_pcs, double, subject_vector_pcs())

WITH(noinline) svint64_t subject_sve(svbool_t lanes, svint64_t numbers)
{
	return svadd_s64_z(lanes, numbers, numbers);
}

#ifdef __clang__
WITH(preserve_most) void subject_most(void)
{
}
CALLER(across_most, long, subject_most())

WITH(preserve_all) void subject_all(void)
{
}
CALLER(across_all, long, subject_all())

/* DWARF says only that the optimiser dropped the parameter, so the code has to tell. */
__attribute__((noinline, preserve_most)) static void subject_changed(int unused)
{
	(void)unused;
	ordinary();
}
CALLER(across_changed, long, subject_changed(1))

#define PARAMETERS(n) , long a##n, long b##n
#define ARGUMENTS(n)  , n, 0
#define ADD_BOTH(n)   +a##n + b##n

WITH(preserve_none) long subject_none(long first EACH(PARAMETERS))
{
	return first EACH(ADD_BOTH);
}

struct four {
	long a, b, c, d;
};

WITH(swiftcall) struct four subject_swift(void)
{
	return (struct four){ 1, 2, 3, 4 };
}
#endif

void change_vector_registers(void)
{
	__asm__ volatile(
		".irp n, 0,1,16,17,18,19,20,21,22,23; mov z\\n\\().b, #1; .endr; pfalse p0.b"
		:
		:
		: "z0", "z1", "z16", "z17", "z18", "z19", "z20", "z21", "z22", "z23", "p0");
}

void call_subjects(void)
{
	svbool_t all = svptrue_b64();

	EXPECT(svaddv_s64(all, subject_sve(all, svdup_s64(3))), 6 * (long)svcntd());
	EXPECT(across_vector_pcs(), SUM);
#ifdef __clang__
	EXPECT(across_most(), SUM);
	EXPECT(across_all(), SUM);
	EXPECT(across_changed(), SUM);
	EXPECT(subject_none(0 EACH(ARGUMENTS)), SUM);
	EXPECT(subject_swift().d, 4);
#endif
}
