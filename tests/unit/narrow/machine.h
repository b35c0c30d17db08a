/* machine.h: AArch64's stores and barriers, for text that is never executed. */
#ifndef CW_MACHINE_H
#define CW_MACHINE_H

#include <stdint.h>

static inline void store32(uintptr_t address, uint32_t word)
{
	*(volatile uint32_t *)address = word;
}

#define dc_cvau(address) ((void)(address))
#define ic_ivau(address) ((void)(address))
#define dsb_ish()	 ((void)0)
#define isb()		 ((void)0)
#define yield()		 ((void)0)
#define io_barrier()	 ((void)0)

#endif
