/* machine.c: the timer, and a switch of tasks inside its interrupt. */
#include "cpu.h"
#include "sweep.h"

#define MTIME	      RT_REGISTER(BOARD_MTIME)
#define MTIMECMP_LOW  RT_REGISTER(BOARD_MTIMECMP)
#define MTIMECMP_HIGH RT_REGISTER(BOARD_MTIMECMP + 4)

#define STACK_WORDS 192
#define CONTEXT_SP  0
#define CONTEXT_RA  1
#define CONTEXT_S0  2

/* A tick can be many instructions, so the timer's delay is fixed, and a loop takes up the slack. */
#define LONGEST_DELAY 4096

void switch_tasks(void);
void begin_task(void);

static uint32_t longest_ticks;

void run_as_task(void (*body)(void))
{
	uint32_t start = MTIME;

	MTIMECMP_HIGH = UINT32_MAX;
	spin(LONGEST_DELAY);
	longest_ticks = MTIME - start;
	body();
}

void make_context(uint32_t context[CONTEXT_WORDS], void (*entry)(void))
{
	static _Alignas(16) uint32_t stack[STACK_WORDS];

	context[CONTEXT_SP] = (uintptr_t)(stack + STACK_WORDS);
	context[CONTEXT_RA] = (uintptr_t)begin_task;
	context[CONTEXT_S0] = (uintptr_t)entry;
}

void yield(void)
{
	__asm__ volatile(WITH_CSRS("csrci mstatus, 8") : : : "memory");
	switch_tasks();
	__asm__ volatile(WITH_CSRS("csrsi mstatus, 8") : : : "memory");
}

void arm_timer(enum disturbance kind, unsigned instructions)
{
	uint32_t before = MTIME;

	(void)kind;
	while (MTIME == before)
		continue;
	MTIMECMP_LOW = MTIME + longest_ticks;
	MTIMECMP_HIGH = RT_REGISTER(BOARD_MTIME + 4);
	spin(LONGEST_DELAY - instructions);
}

void set_privilege(bool is_privileged)
{
	(void)is_privileged;
}

void timer_handler(void)
{
	uintptr_t pc;

	MTIMECMP_HIGH = UINT32_MAX;
	__asm__ volatile(WITH_CSRS("csrr %0, mepc") : "=r"(pc));
	if (disturb(pc))
		switch_tasks();
}
