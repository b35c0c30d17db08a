/* cpu.h: RV32's interrupts under the run-time. */
#ifndef RT_CPU_H
#define RT_CPU_H

#include "runtime.h"

/* Reads or changes a CSR, whether or not -march names Zicsr. */
#define WITH_CSRS(instruction) ".option push\n.option arch, +zicsr\n" instruction "\n.option pop"

void rt_interrupt(void);
_Noreturn void rt_exception(uint32_t cause, uintptr_t pc);

/* The timer's. An application that defines its own must call cw_clock_poll() in it. */
void timer_handler(void);

#endif
