/*
 * builtins.h: the helpers that compilers call. Debian 12 has neither libgcc nor compiler-rt for
 * LoongArch. They are portable C, so that a test can compare them with the host's libgcc.
 */
#ifndef K_BUILTINS_H
#define K_BUILTINS_H

#include <stdint.h>

#if __LDBL_MANT_DIG__ == 113
typedef long double quad;
#else
typedef __float128 quad;
#endif
typedef __int128_t int128;
typedef __uint128_t uint128;

/* divide.c */
uint128 __udivti3(uint128 dividend, uint128 divisor);
uint128 __umodti3(uint128 dividend, uint128 divisor);
int128 __divti3(int128 dividend, int128 divisor);
int128 __modti3(int128 dividend, int128 divisor);

/* quad.c */
quad __addtf3(quad a, quad b);
quad __subtf3(quad a, quad b);
quad __multf3(quad a, quad b);
quad __divtf3(quad a, quad b);

/* Each result compares with 0 as a does with b. A NaN makes the named comparison false. */
long __eqtf2(quad a, quad b);
long __netf2(quad a, quad b); /* but this one true */
long __lttf2(quad a, quad b);
long __letf2(quad a, quad b);
long __gttf2(quad a, quad b);
long __getf2(quad a, quad b);
long __unordtf2(quad a, quad b);

quad __extendsftf2(float value);
quad __extenddftf2(double value);
float __trunctfsf2(quad value);
double __trunctfdf2(quad value);

quad __floatsitf(int32_t value);
quad __floatditf(int64_t value);
quad __floatunsitf(uint32_t value);
quad __floatunditf(uint64_t value);
double __floattidf(int128 value);
double __floatuntidf(uint128 value);

int32_t __fixtfsi(quad value);
int64_t __fixtfdi(quad value);
uint32_t __fixunstfsi(quad value);
uint64_t __fixunstfdi(quad value);
int128 __fixdfti(double value);
uint128 __fixunsdfti(double value);

static inline __attribute__((always_inline)) uint128 magnitude(int128 value)
{
	return value < 0 ? -(uint128)value : (uint128)value;
}

#endif
