/*
 * aarch64.h: gives QEMU's Raspberry Pis and ZCU102 the external debug interface of their cores.
 *
 *   dap/port.c -> debug.c -> cores.c
 */
#ifndef AARCH64_H
#define AARCH64_H

#include "../dap/dap.h"

#define CORES	    4
#define BREAKPOINTS 6

/* As EDSCR has them. */
enum status {
	RUNNING = 0x02,
	AT_BREAKPOINT = 0x07,
	HALTED_ON_REQUEST = 0x13,
	STEPPED = 0x1b,
};

struct core {
	enum status status;
	bool is_powered;
	struct __attribute__((packed)) {
		uint64_t x[32]; /* the last is the stack pointer */
		uint64_t pc;
		uint32_t pstate;
	} saved; /* while it is halted */

	/* The two ways of its channel to the debugger. */
	uint32_t received;
	uint32_t sent;
	bool has_faulted;

	struct {
		uint32_t low, high, control, unused;
	} breakpoints[BREAKPOINTS];
};

extern struct core cores[CORES];

void cores_attach(bool all_are_powered);
bool core_is_powered(struct core *core);
void core_halt(struct core *core);
void core_restart(struct core *core, bool steps);
void core_execute(struct core *core, uint32_t instruction);

/* At x0, which moves on. */
uint32_t core_load(struct core *core, unsigned size);
void core_store(struct core *core, unsigned size, uint32_t value);

#endif
