/* key.h: static keys and static calls, the branches that are chosen by rewriting them. */
#ifndef CALLWAKE_KEY_H
#define CALLWAKE_KEY_H

#include <callwake/base.h>
#include <callwake/isa.h>

CW_BEGIN_DECLS

/* Define one at file scope, not static. Zeroed, it is off. */
struct cw_key {
	uintptr_t value;   /* a key's state, or a static call's target */
	uintptr_t patched; /* the value that the text reflects */
};

/* Or a linker may list the key by a relocation that a firmware's loader does not apply. */
#ifdef __PIE__
#define CW_BIND_LOCALLY(key) ".hidden " #key "\n"
#else
#define CW_BIND_LOCALLY(key)
#endif

/* Lists the instruction at local label 1 in the table of jumps. */
#define CW_LIST_JUMP(label, key)          \
	CW_BIND_LOCALLY(key)              \
	".pushsection cw_jumps, \"aw\"\n" \
	".balign 8\n"                     \
	".dc.a 1b, " label ", " #key "\n" \
	".popsection\n"

/* One nop while the key is off, one jump while it is on. Gated text has to load and test it. */
#if CW_GATED
#define cw_key_is_on(key) __builtin_expect(*(const volatile uintptr_t *)&(key).value != 0, 0)
#else
#define cw_key_is_on(key)                                                                \
	__extension__({                                                                  \
		__label__ cw_on;                                                         \
		cw_bool cw_result = 0;                                                   \
		(void)sizeof((key).value);                                               \
		__asm__ goto(CW_JUMP_SITE CW_LIST_JUMP("%l[cw_on]", key) : : : : cw_on); \
		if (0) {                                                                 \
cw_on:                                                                                   \
			cw_result = 1;                                                   \
		}                                                                        \
		cw_result;                                                               \
	})
#endif

/* Once this returns 0, every CPU takes the new branch. Threads only. */
int cw_key_set(struct cw_key *key, cw_bool on);

/*
 * Defines a function `name` that is one jump to `target`, which has the same type. A target
 * beyond a jump's reach is called through a pointer. Use it at file scope.
 */
/* clang-format off */
#define CW_DEFINE_STATIC_CALL(name, target)                                              \
	__typeof__(target) name;                                                         \
	__attribute__((used)) struct cw_key cw_call_##name = { (uintptr_t)(target), 0 }; \
	__asm__(".pushsection .text." #name ", \"ax\"\n"                                 \
		".balign 8\n"                                                            \
		".8byte 0\n" /* or padding would make this look like a function's site */ \
		".globl " #name "\n"                                                     \
		".type " #name ", %function\n"                                           \
		#name ":\n"                                                              \
		CW_STATIC_CALL_BODY("cw_call_" #name)                                    \
		".size " #name ", . - " #name "\n"                                       \
		CW_LIST_JUMP("0", cw_call_##name)                                        \
		".popsection\n")
/* clang-format on */

/* In other files, beside the function's own prototype. */
#define CW_DECLARE_STATIC_CALL(name) extern struct cw_key cw_call_##name

/* Once this returns 0, no CPU starts a call to the old target. The types must agree. */
#define cw_static_call_set(name, target) cw_key_set_target(&cw_call_##name, CW_LIKE(name, target))

int cw_key_set_target(struct cw_key *key, uintptr_t target);

CW_END_DECLS

#endif
