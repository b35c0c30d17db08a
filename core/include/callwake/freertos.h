/*
 * freertos.h: reports FreeRTOS's tasks, waits and ticks to the library. Include it at the end of
 * FreeRTOSConfig.h. The macros expand inside the kernel's tasks.c, and use its private names.
 */
#ifndef CALLWAKE_FREERTOS_H
#define CALLWAKE_FREERTOS_H

#include <callwake/layout.h>

/* How many traced calls a task can have open. */
#ifndef CW_FREERTOS_DEPTH
#define CW_FREERTOS_DEPTH (CW_MICROCONTROLLER ? 11 : 31)
#endif

/* How many thread-local pointers the application itself uses. Ours come after those. */
#ifndef CW_FREERTOS_OWN_POINTERS
#define CW_FREERTOS_OWN_POINTERS 0
#endif

/* The number that the trace gives the tick's interrupt. */
#ifndef CW_FREERTOS_TICK_IRQ
#define CW_FREERTOS_TICK_IRQ 0
#endif

#ifdef configNUM_THREAD_LOCAL_STORAGE_POINTERS
#error "with <callwake/freertos.h>, define CW_FREERTOS_OWN_POINTERS in place of configNUM_THREAD_LOCAL_STORAGE_POINTERS"
#endif

#if CW_MICROCONTROLLER && defined(configNUMBER_OF_CORES) && configNUMBER_OF_CORES > 1
#error "on a microcontroller, callwake serves one core"
#endif

/* For `maxstack`. */
#if CW_MAXSTACK && !defined(configRECORD_STACK_HIGH_ADDRESS)
#define configRECORD_STACK_HIGH_ADDRESS 1
#endif

/* FreeRTOS tests the count with #if, which knows no sizeof. */
#define CW_FREERTOS_THREAD_BYTES (CW_MICROCONTROLLER ? 200 : 400)
#define CW_FREERTOS_BYTES	 (CW_FREERTOS_THREAD_BYTES + (CW_FREERTOS_DEPTH + 1) * CW_FRAME_SIZE)
#define configNUM_THREAD_LOCAL_STORAGE_POINTERS \
	(CW_FREERTOS_OWN_POINTERS + CW_FREERTOS_BYTES / __SIZEOF_POINTER__)

#ifndef __ASSEMBLER__

#include <callwake/port.h>

struct __attribute__((may_alias)) cw_freertos_task {
	struct cw_thread thread;
	struct cw_frame frames[CW_FREERTOS_DEPTH + 1];
};

/* On 32 bits, the pointers may be less aligned than a thread. */
#define CW_FREERTOS_TASK_IN(pointers)                                                         \
	((struct cw_freertos_task *)(((uintptr_t)&(pointers)[CW_FREERTOS_OWN_POINTERS] + 7) & \
				     ~(uintptr_t)7))
#define CW_FREERTOS_TASK(tcb) CW_FREERTOS_TASK_IN((tcb)->pvThreadLocalStoragePointers)

#if CW_MAXSTACK && configRECORD_STACK_HIGH_ADDRESS
#define CW_FREERTOS_TELL_STACK(tcb)                                         \
	cw_thread_set_stack(&CW_FREERTOS_TASK(tcb)->thread, (tcb)->pxStack, \
			    (size_t)((char *)(tcb)->pxEndOfStack - (char *)(tcb)->pxStack))
#else
#define CW_FREERTOS_TELL_STACK(tcb) ((void)0)
#endif

#define traceTASK_CREATE(tcb)                                                          \
	do {                                                                           \
		_Static_assert(sizeof(struct cw_freertos_task) + 8 - sizeof(void *) <= \
				       CW_FREERTOS_BYTES,                              \
			       "CW_FREERTOS_THREAD_BYTES is too small");               \
		cw_thread_add(&CW_FREERTOS_TASK(tcb)->thread, (tcb)->pcTaskName,       \
			      CW_FREERTOS_TASK(tcb)->frames, CW_FREERTOS_DEPTH + 1);   \
		CW_FREERTOS_TELL_STACK(tcb);                                           \
	} while (0)

/* A task that is ready already comes here too, when its priority changes. */
#ifndef traceMOVED_TASK_TO_READY_STATE
#define traceMOVED_TASK_TO_READY_STATE(tcb) \
	(xSchedulerRunning ? cw_trace_wake(&CW_FREERTOS_TASK(tcb)->thread) : (void)0)
#endif

/* These expand in queue.c. Mutexes and semaphores are queues whose items have no size. */
#define CW_FREERTOS_BLOCK(queue)                                \
	cw_trace_block(queue, (queue)->uxItemSize ? "queue"     \
			      : (queue)->pcHead	  ? "semaphore" \
						  : "mutex")
#ifndef traceBLOCKING_ON_QUEUE_RECEIVE
#define traceBLOCKING_ON_QUEUE_RECEIVE(queue) CW_FREERTOS_BLOCK(queue)
#endif
#ifndef traceBLOCKING_ON_QUEUE_PEEK
#define traceBLOCKING_ON_QUEUE_PEEK(queue) CW_FREERTOS_BLOCK(queue)
#endif
#ifndef traceBLOCKING_ON_QUEUE_SEND
#define traceBLOCKING_ON_QUEUE_SEND(queue) CW_FREERTOS_BLOCK(queue)
#endif
#ifndef traceBLOCKING_ON_STREAM_BUFFER_RECEIVE
#define traceBLOCKING_ON_STREAM_BUFFER_RECEIVE(buffer) cw_trace_block(buffer, "stream")
#endif
#ifndef traceBLOCKING_ON_STREAM_BUFFER_SEND
#define traceBLOCKING_ON_STREAM_BUFFER_SEND(buffer) cw_trace_block(buffer, "stream")
#endif
#ifndef traceEVENT_GROUP_WAIT_BITS_BLOCK
#define traceEVENT_GROUP_WAIT_BITS_BLOCK(group, bits) cw_trace_block(group, "events")
#endif

#define traceTASK_SWITCHED_IN() cw_thread_switch(&CW_FREERTOS_TASK(pxCurrentTCB)->thread)

#if defined(configNUMBER_OF_CORES) && configNUMBER_OF_CORES > 1
/* It unlocks before it returns, and another core may then resume the task that it has left. */
CW_NOTRACE void vTaskSwitchContext(long core);

/* FreeRTOS tells of no core's first task but that of the core which starts the scheduler. */
#define cw_freertos_start_core(core)                                                          \
	cw_thread_switch(                                                                     \
		&CW_FREERTOS_TASK_IN(                                                         \
			 ((StaticTask_t *)xTaskGetCurrentTaskHandleForCore(core))->pvDummy15) \
			 ->thread)
#endif

/* Not traceTASK_DELETE, since a task that deletes itself is still running then. */
#if !defined(configENABLE_TRUSTZONE) || !configENABLE_TRUSTZONE
#define portCLEAN_UP_TCB(tcb) cw_thread_remove(&CW_FREERTOS_TASK(tcb)->thread)
#elif defined(INCLUDE_vTaskDelete) && INCLUDE_vTaskDelete
#error "with TrustZone, the port needs portCLEAN_UP_TCB itself, so tasks cannot be deleted"
#endif

/* xTaskResumeAll() replays the ticks that came while the scheduler was suspended, in a task. */
#define CW_FREERTOS_IS_IN_TICK (uxSchedulerSuspended || !xPendedTicks)

#if CW_MICROCONTROLLER
#define CW_FREERTOS_POLL_CLOCK() cw_clock_poll()
#else
#define CW_FREERTOS_POLL_CLOCK() ((void)0)
#endif

#define traceENTER_xTaskIncrementTick() \
	(CW_FREERTOS_POLL_CLOCK(),      \
	 CW_FREERTOS_IS_IN_TICK ? cw_trace_irq_enter(CW_FREERTOS_TICK_IRQ) : (void)0)
#define traceRETURN_xTaskIncrementTick(must_switch) \
	(CW_FREERTOS_IS_IN_TICK ? cw_trace_irq_exit(CW_FREERTOS_TICK_IRQ) : (void)0)

#endif
#endif
