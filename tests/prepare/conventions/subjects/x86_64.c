/* x86_64.c: see subjects.h. */
#include "subjects.h"

#define INTEGERS_ONLY target("general-regs-only")

typedef long pair __attribute__((vector_size(16)));

static volatile long hits;

WITH(noinline) void ordinary(void)
{
}

WITH(noinline) pair subject_vector(pair numbers)
{
	return numbers + numbers;
}

WITH(ms_abi) long subject_ms(long a, long b, long c, long d)
{
	ordinary();
	return a + b + c + d;
}
CALLER(across_ms, long, hits = subject_ms(1, 2, 3, 4))

/* These two touch no register, so only the handler's call gives them away. */
WITH(no_caller_saved_registers, INTEGERS_ONLY) void subject_inner(void)
{
}

WITH(no_caller_saved_registers, INTEGERS_ONLY) void subject_outer(void)
{
	subject_inner();
}

WITH(interrupt, INTEGERS_ONLY) void subject_handler(void *frame)
{
	(void)frame;
	subject_outer();
}

/* Enters the handler as an interrupt would, and gives what is left in r8 to r11. */
static long across_interrupt(void)
{
	long sum;

	__asm__ volatile(
		"mov $1, %%r8; mov $2, %%r9; mov $3, %%r10; mov $4, %%r11\n"
		"mov %%rsp, %%rcx; and $-16, %%rsp\n"
		"mov %%ss, %%eax; push %%rax; push %%rcx; pushfq; mov %%cs, %%eax; push %%rax\n"
		"call subject_handler\n"
		"lea (%%r8, %%r9), %0; add %%r10, %0; add %%r11, %0"
		: "=a"(sum)
		:
		: "rcx", "r8", "r9", "r10", "r11", "memory");
	return sum;
}

WITH(no_caller_saved_registers, INTEGERS_ONLY) void subject_saving_one(void)
{
	hits *= 77;
}
CALLER(across_saving_one, long, subject_saving_one())

WITH(no_caller_saved_registers, INTEGERS_ONLY) void subject_saving_all(void)
{
	ordinary();
	hits++;
}
CALLER(across_saving_all, long, subject_saving_all())

#ifdef __clang__
WITH(preserve_most) void subject_most(void)
{
}
CALLER(across_most, long, subject_most())

WITH(preserve_all) void subject_all(void)
{
}
CALLER(across_all, long, subject_all())

#define PARAMETERS(n) , long a##n
#define ARGUMENTS(n)  , n
#define ADD_ONE(n)    +a##n

WITH(preserve_none) long subject_none(long first EACH(PARAMETERS))
{
	return first EACH(ADD_ONE);
}

long regcall(long first EACH(PARAMETERS)) __asm__("subject_regcall") __attribute__((regcall));

WITH(regcall) long regcall(long first EACH(PARAMETERS))
{
	return first EACH(ADD_ONE);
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
	__asm__ volatile("pxor %%xmm0, %%xmm0; pxor %%xmm6, %%xmm6" : : : "xmm0", "xmm6");
}

void call_subjects(void)
{
	EXPECT(subject_vector((pair){ 1, 2 })[1], 4);
	EXPECT(across_ms(), SUM);
	EXPECT(hits, 10);
	EXPECT(across_interrupt(), 10);
	EXPECT(across_saving_one(), SUM);
	EXPECT(across_saving_all(), SUM);
#ifdef __clang__
	EXPECT(across_most(), SUM);
	EXPECT(across_all(), SUM);
	EXPECT(subject_none(0 EACH(ARGUMENTS)), SUM);
	EXPECT(regcall(0 EACH(ARGUMENTS)), SUM);
	EXPECT(subject_swift().d, 4);
#endif
}
