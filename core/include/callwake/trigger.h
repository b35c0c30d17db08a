/* trigger.h: act when a function is called, is slow, or gets or returns a certain value. */
#ifndef CALLWAKE_TRIGGER_H
#define CALLWAKE_TRIGGER_H

#include <callwake/base.h>

CW_BEGIN_DECLS

#define CW_MAX_TRIGGERS (CW_MICROCONTROLLER ? 3 : 8)

enum cw_subject {
	CW_ON_CALL,
	CW_ON_DURATION, /* in nanoseconds */
	CW_ON_RESULT,
	CW_ON_ARGUMENT,
	CW_ON_DEPTH, /* of the stack at the entry, in bytes */
};

enum cw_comparison {
	CW_LESS,
	CW_LESS_OR_EQUAL,
	CW_EQUAL,
	CW_NOT_EQUAL,
	CW_GREATER_OR_EQUAL,
	CW_GREATER,
};

enum cw_action {
	CW_ACTION_FREEZE,
	CW_ACTION_PAUSE,
	CW_ACTION_RESUME,
	CW_ACTION_STACK,
	CW_ACTION_DUMP, /* freezes first */
};

#define CW_MAX_CONDITIONS (CW_MICROCONTROLLER ? 3 : 4)

struct cw_condition {
	enum cw_subject subject;
	unsigned argument;
	enum cw_comparison comparison;
	int64_t operand;
	uint64_t mask;
};

/* The first four fields and `mask` are its first condition. */
struct cw_trigger {
	enum cw_subject subject;
	unsigned argument; /* an integer argument register, from 1 */
	enum cw_comparison comparison;
	int64_t operand;
	enum cw_action action;
	uint64_t after_ns; /* how much longer a freeze lets the trace go on */
	unsigned count;	   /* how often it may fire, over all functions and CPUs; 0: no limit */
	uint64_t mask;	   /* the bits of an argument or a result that are compared; 0: all */
	struct cw_condition also[CW_MAX_CONDITIONS - 1]; /* these must hold too */
};

/* Returns the trigger's number, from 1, or a negative error. */
int cw_trigger_add(const char *patterns, const struct cw_trigger *trigger);
int cw_trigger_remove(int number); /* 0 removes them all */
int cw_trigger_fired(int number);  /* how often, or a negative error */
int cw_trigger_list(void);

CW_END_DECLS

#endif
