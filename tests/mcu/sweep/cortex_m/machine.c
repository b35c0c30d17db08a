/* machine.c: SysTick, the watchdog's NMI, and PendSV. Each tick is at most one instruction. */
#include "cpu.h"
#include "sweep.h"

#define ICSR		 RT_REGISTER(0xe000ed04)
#define WATCHDOG_LOAD	 RT_REGISTER(0x40008000)
#define WATCHDOG_CONTROL RT_REGISTER(0x40008008)
#define WATCHDOG_CLEAR	 RT_REGISTER(0x4000800c)

#define PEND_SV		  (1u << 28)
#define SYSTICK_RUNNING	  7
#define NS_AN_INSTRUCTION 128 /* as the test has QEMU count */

#define STACK_WORDS	   256
#define STACKED_WORDS	   8
#define STACKED_PC	   6
#define STACKED_STATUS	   7
#define THUMB_STATE	   (1u << 24)
#define RETURN_TO_PSP	   0xfffffffd
#define CONTEXT_PSP	   0
#define CONTEXT_EXC_RETURN (CONTEXT_WORDS - 1)

void NMI_Handler(void);
void SVC_Handler(void);
void run_on_psp(void (*body)(void), void *stack_top);

static volatile bool is_yielding;

void run_as_task(void (*body)(void))
{
	static uint64_t stack[4 * STACK_WORDS];

	SYSTICK_CONTROL = 0;
	run_on_psp(body, stack + sizeof(stack) / sizeof(*stack));
}

void make_context(uint32_t context[CONTEXT_WORDS], void (*entry)(void))
{
	static _Alignas(8) uint32_t stack[STACK_WORDS];
	uint32_t *stacked = stack + STACK_WORDS - STACKED_WORDS;

	stacked[STACKED_PC] = (uintptr_t)entry & ~(uintptr_t)CW_CODE_BIT;
	stacked[STACKED_STATUS] = THUMB_STATE;
	context[CONTEXT_PSP] = (uintptr_t)stacked;
	context[CONTEXT_EXC_RETURN] = RETURN_TO_PSP;
}

void yield(void)
{
	is_yielding = true;
	__asm__ volatile("svc 0" : : : "memory");
}

void arm_timer(enum disturbance kind, unsigned instructions)
{
	uint32_t ticks = instructions * NS_AN_INSTRUCTION / (1000000000 / BOARD_CLOCK_HZ) + 2;

	if (kind == NMI) {
		WATCHDOG_LOAD = instructions + 2;
		WATCHDOG_CLEAR = 1;
		WATCHDOG_CONTROL = 1;
		return;
	}
	SYSTICK_RELOAD = ticks;
	SYSTICK_VALUE = 0;
	SYSTICK_CONTROL = SYSTICK_RUNNING;
}

static void set_control(uint32_t set, uint32_t clear)
{
	uint32_t control;

	__asm__ volatile("mrs %0, control" : "=r"(control));
	__asm__ volatile("msr control, %0; isb" : : "r"((control | set) & ~clear) : "memory");
}

void set_privilege(bool is_privileged)
{
	if (is_privileged)
		__asm__ volatile("svc 0" : : : "memory");
	else
		set_control(1, 0);
}

void SVC_Handler(void)
{
	if (is_yielding)
		ICSR = PEND_SV;
	else
		set_control(0, 1);
	is_yielding = false;
}

__attribute__((noinline)) static void disturb_task(void)
{
	const uint32_t *stacked;

	__asm__ volatile("mrs %0, psp" : "=r"(stacked));
	if (disturb(stacked[STACKED_PC]))
		ICSR = PEND_SV;
}

/* It is gated, so its return to an EXC_RETURN is hooked. */
void SysTick_Handler(void)
{
	SYSTICK_CONTROL = 0;
	ICSR = 1u << 25; /* a short period may have made it pending again */
	handler_calls++;
	disturb_task();
	__asm__ volatile("");
}

void NMI_Handler(void)
{
	WATCHDOG_CONTROL = 0;
	WATCHDOG_LOAD = UINT32_MAX;
	WATCHDOG_CLEAR = 1;
	disturb_task();
}
