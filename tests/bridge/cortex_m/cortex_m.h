/*
 * cortex_m.h: gives QEMU's microbit a Cortex-M0's debug hardware.
 *
 *   dap/port.c -> debug.c -> core.c
 *
 * The chip speaks SWD, which OpenOCD's remote_bitbang does not, so the port is a JTAG-DP.
 */
#ifndef CORTEX_M_H
#define CORTEX_M_H

#include "../dap/dap.h"

#define PC   15
#define XPSR 25 /* as GDB numbers it */

/* core.c */
enum core_state {
	RUNNING,
	LOCKED_UP,
	HALTED,
	AT_BREAKPOINT,
};

extern enum core_state core_state;

void core_reset(void);
void core_step(void);
void core_resume(void);
void core_break_at(uint32_t address, bool is_set);
uint32_t core_get(unsigned number);
void core_set(unsigned number, uint32_t value);
bool core_read(uint32_t address, void *data, size_t size);
bool core_write(uint32_t address, unsigned size, uint32_t value);

#endif
