/* subjects.h: what each architecture's file defines. The test compiles it by itself. */
#ifndef SUBJECTS_H
#define SUBJECTS_H

/* Calls each function whose name begins with subject_ once, and checks what comes of it. */
void call_subjects(void);
/* Changes vector registers that ordinary C may change. */
void change_vector_registers(void);

void expect(const char *subject, long result, long wanted);

#define EXPECT(call, wanted) expect(#call, call, wanted)

/* Being weak, it keeps its convention, and callers know nothing of its body. */
#define WITH(...) __attribute__((weak, __VA_ARGS__))

#define EACH(step)                                                                                \
	step(1) step(2) step(3) step(4) step(5) step(6) step(7) step(8) step(9) step(10) step(11) \
		step(12)
#define LOAD(n) __typeof__(+source) value_##n = source + n;
#define ADD(n)	+value_##n
#define SUM	78

/* Defines `name`, which keeps twelve numbers across `call`, in whatever registers that allows. */
#define CALLER(name, type, call)                         \
	__attribute__((noinline)) static long name(void) \
	{                                                \
		static volatile type source;             \
		EACH(LOAD)                               \
		call;                                    \
		return (long)(0 EACH(ADD));              \
	}

#endif
