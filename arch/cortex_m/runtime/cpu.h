/* cpu.h: the registers that every Cortex-M has, and the handlers that have defaults in C. */
#ifndef RT_CPU_H
#define RT_CPU_H

#include "runtime.h"

#define SYSTICK_CONTROL RT_REGISTER(0xe000e010)
#define SYSTICK_RELOAD	RT_REGISTER(0xe000e014)
#define SYSTICK_VALUE	RT_REGISTER(0xe000e018)
#define NVIC_ENABLE	RT_REGISTER(0xe000e100)

#define SYSTICK_BITS 24

/* Has SysTick count down through all its values, at the CPU's speed, and interrupt at each wrap. */
void rt_systick_start(void);

void SysTick_Handler(void);
void IRQ_Handler(void); /* for every external interrupt */
_Noreturn void rt_unexpected(uintptr_t pc);

#endif
