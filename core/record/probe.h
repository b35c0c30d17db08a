/* probe.h: the table of probes, and what their hits do. Under the command lock. */
#ifndef CW_RECORD_PROBE_H
#define CW_RECORD_PROBE_H

#include "format/plan.h"
#include "patch/point.h"

/* One hit, as a trigger sees it. */
struct cw_probe_pass {
	uintptr_t pc;
	uintptr_t fp;
	uint32_t types;
	uint32_t present; /* a bit for each value */
	uint64_t values[CW_MAX_VARIABLES];
};

#if CW_PROBES

/* It stays in the table after it has ended, until `clear`, since the trace refers to it. */
struct cw_probe {
	struct cw_probe_total *total;
	uint32_t note; /* the `what` of its records */
	uint32_t variables;
	uint32_t types;
	uint32_t triggers; /* a bit for the place of each */
	cw_probe_callback *callback;
	void *data;
	unsigned points; /* 0 once it has ended */
};

/* One probe at one point. */
struct cw_watch {
	struct cw_watch *next;
	struct cw_probe *probe;
	struct cw_point *point; /* NULL in a free one */
	bool is_plain;		/* its variables may be within reach of read_at_once() */
	struct cw_variable variables[CW_MAX_VARIABLES];
};

/* `text` is as in a struct cw_probe_total. A probe that is set at the same place ends. */
int cw_probe_set(const char *text, struct cw_span plan);
int cw_probes_end(struct cw_probe *probe); /* NULL: all */
void cw_probes_clear(void);

#define cw_for_each_probe(probe) \
	for (struct cw_probe *probe = NULL; ((probe) = cw_probe_after(probe));)

struct cw_probe *cw_probe_after(const struct cw_probe *probe); /* by number; NULL: the first */
struct cw_probe *cw_probe_set_at(struct cw_span place);
struct cw_span cw_probe_place(const struct cw_probe *probe);

/* From the architecture: the low 64 bits of each floating-point register, if there are any. */
bool cw_isa_read_all_floats(uint64_t registers[CW_FLOAT_REGISTERS]);

#else

#define cw_probes_end(probe) 0
#define cw_probes_clear()    ((void)0)

#endif
#endif
