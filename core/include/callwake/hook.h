/* hook.h: run your own code at the entry and the return of chosen functions. */
#ifndef CALLWAKE_HOOK_H
#define CALLWAKE_HOOK_H

#include <callwake/base.h>
#include <callwake/isa.h>

CW_BEGIN_DECLS

#define CW_SAVED_WORDS 3

/* The callbacks, and all that they call, leave FP and vector registers alone. This is cheaper. */
#define CW_HOOK_NO_FP 1u

struct cw_return {
	uintptr_t function;
	uintptr_t caller;
	uintptr_t fp;	  /* the caller's */
	uintptr_t result; /* the first integer result register; a change takes effect */
	uintptr_t saved[CW_SAVED_WORDS];
};

/*
 * Callbacks are ordinary C, and must return. Functions that they call reach no callback;
 * interrupts that are taken meanwhile do. Set at least one of the first three fields.
 */
struct cw_hook {
	/* cw_regs_function(regs) is the function. Setting regs->pc goes on elsewhere. */
	void (*entry)(struct cw_hook *hook, struct cw_regs *regs);
	void (*returned)(struct cw_hook *hook, struct cw_return *call);

	/*
	 * A trampoline of your own, entered as <callwake/trampolines.inc> says, after any
	 * callbacks. A function can have one. Threads may still be in its code after the hook is
	 * detached.
	 */
	const void *direct;

	void *data;
	unsigned flags;

	/*
	 * Calls that skipped the callbacks: the shadow stack had no room for `returned`, or, under
	 * port.hides_threads, another callback was running on that CPU.
	 */
	unsigned missed;

	/* The library's. Leave them zero. */
	void (*quick)(struct cw_hook *hook, struct cw_regs *regs);
	__extension__ union {
		__extension__ struct {
			uint32_t serial;
			uint32_t sites; /* how many it watches */
		};
		struct cw_hook *rest; /* in a list of hooks */
	};
	uint16_t first_block, last_block; /* of the text, between which those sites lie */
	unsigned char built_in;
	unsigned char trampoline;
	unsigned char recorder;
	unsigned char tests_duration; /* and does nothing for a call that is short */
};

/*
 * Makes the hook watch exactly the functions that match. Patterns that name a module also apply
 * when it is loaded. After any error, detach the hook before freeing it.
 */
int cw_hook_attach(struct cw_hook *hook, const char *patterns);

/* Adds one function to those that the hook watches. This links no names and no pattern parser. */
int cw_hook_attach_address(struct cw_hook *hook, uintptr_t function);

/* Once this returns 0, no CPU is in a callback or will enter one: the hook may be freed. */
int cw_hook_detach(struct cw_hook *hook);

/* For an entry callback: the words that the same call's return callback gets. They start as 0. */
uintptr_t *cw_hook_saved_words(void);

/* For an entry callback: skips the function, which returns `result` instead. */
void cw_hook_skip(struct cw_regs *regs, uintptr_t result);

CW_END_DECLS

#endif
