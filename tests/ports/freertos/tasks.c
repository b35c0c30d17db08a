/*
 * tasks.c: stands in for FreeRTOS's file of that name, and uses <callwake/freertos.h> where it
 * does. Its tasks run to their end, so they need no stacks of their own.
 */
#define CW_FREERTOS_OWN_POINTERS 2
#define CW_FREERTOS_DEPTH	 3
#define CW_FREERTOS_TICK_IRQ	 7

#include <callwake.h>
#include <callwake/freertos.h>

#include "print.h"

#define GUARD 0x5a5a5a5a

struct tcb {
	const char *pcTaskName;
	uintptr_t *pxStack;
	uintptr_t *pxEndOfStack;
	void *pvThreadLocalStoragePointers[configNUM_THREAD_LOCAL_STORAGE_POINTERS];
	uintptr_t guard;
};

static struct tcb tasks[] = { { .pcTaskName = "left" }, { .pcTaskName = "right" } };
static struct tcb *volatile pxCurrentTCB;
static volatile unsigned uxSchedulerSuspended;
static volatile unsigned xPendedTicks;
static volatile unsigned ticks;

__attribute__((noinline)) static void xTaskIncrementTick(void)
{
	traceENTER_xTaskIncrementTick();
	if (uxSchedulerSuspended)
		xPendedTicks++;
	else
		ticks++;
	traceRETURN_xTaskIncrementTick(0);
}

__attribute__((noinline)) static void xTaskResumeAll(void)
{
	uxSchedulerSuspended = 0;
	for (unsigned left = xPendedTicks; left; left--)
		xTaskIncrementTick();
	xPendedTicks = 0;
}

__attribute__((noinline)) static void vTaskSwitchContext(struct tcb *next)
{
	pxCurrentTCB = next;
	traceTASK_SWITCHED_IN();
}

__attribute__((noinline)) static void descend(unsigned levels)
{
	if (levels > 1)
		descend(levels - 1);
	__asm__ volatile("");
}

CW_NOTRACE static void create(struct tcb *task)
{
	for (int i = 0; i < CW_FREERTOS_OWN_POINTERS; i++)
		task->pvThreadLocalStoragePointers[i] = task;
	task->guard = GUARD;
	traceTASK_CREATE(task);
}

CW_NOTRACE static bool is_intact(const struct tcb *task)
{
	return task->pvThreadLocalStoragePointers[0] == task &&
	       task->pvThreadLocalStoragePointers[1] == task && task->guard == GUARD;
}

CW_NOTRACE static void run_tasks(void)
{
	descend(CW_FREERTOS_DEPTH + 2);
	xTaskIncrementTick();

	vTaskSwitchContext(&tasks[1]);
	uxSchedulerSuspended = 1;
	xTaskIncrementTick();
	xTaskIncrementTick();
	xTaskResumeAll();
}

CW_NOTRACE void solo_start(void)
{
	static _Alignas(16) char buffer[16 * 1024];
	static struct cw_port port = { .write = write_text,
				       .buffer = buffer,
				       .buffer_size = sizeof(buffer) };
	int error;

	port.clock_hz = machine_clock_hz();
	error = cw_start(&port);
	create(&tasks[0]);
	create(&tasks[1]);
	vTaskSwitchContext(&tasks[0]);

	error = error ?: cw_command("graph descend xTask* vTask*");
	run_tasks();
	print_number("intact", is_intact(&tasks[0]) + is_intact(&tasks[1]));

	/* The dump walks the threads, so it would not get past one that was left on the list. */
	portCLEAN_UP_TCB(&tasks[0]);
	for (size_t i = 0; i < configNUM_THREAD_LOCAL_STORAGE_POINTERS; i++)
		tasks[0].pvThreadLocalStoragePointers[i] = (void *)UINTPTR_MAX;
	error = error ?: cw_dump();
	print_number("exit", error != 0);
	machine_power_off();
}
