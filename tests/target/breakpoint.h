/* breakpoint.h: one breakpoint at a time, set behind the library's back as a debugger would. */
#ifndef BREAKPOINT_H
#define BREAKPOINT_H

#include "check.h"
#include "base/system.h"
#include "format/isa.h"
#include "patch/text.h"

static volatile uintptr_t breakpoint_at;
static cw_insn breakpoint_hides;

K_INLINE void poke_text(uintptr_t at, cw_insn bytes)
{
	volatile uint8_t *alias =
		(uint8_t *)cw_system.port->text_alias + (at - (uintptr_t)cw_text_start);

	for (size_t i = 0; i < cw_isa.trap_size; i++)
		alias[i] = (uint8_t)(bytes >> (8 * i));
	cw_isa_resync();
}

K_INLINE void set_breakpoint(uintptr_t at)
{
	breakpoint_hides = cw_text_read(at, cw_isa.trap_size);
	breakpoint_at = at;
	poke_text(at, cw_isa.trap);
}

K_INLINE void clear_breakpoint(void)
{
	if (breakpoint_at)
		poke_text(breakpoint_at, breakpoint_hides);
	breakpoint_at = 0;
}

/* The instruction of a function's site that becomes the call. */
static inline uintptr_t call_in_site(uintptr_t function)
{
	return function + cw_isa.landing_pad((const uint8_t *)function) + cw_isa.saver_size;
}

#endif
