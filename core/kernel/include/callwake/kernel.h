/* kernel.h: what the kernel offers an application beyond standard C. Its names begin with k_. */
#ifndef CALLWAKE_KERNEL_H
#define CALLWAKE_KERNEL_H

#include <callwake/base.h>

/* Without this, an unoptimised build gives even an inline function a site. */
#define K_INLINE static inline __attribute__((always_inline))

#define K_ALL_CPUS UINT64_MAX

struct k_thread; /* thrd_t points to one */

unsigned k_cpu_count(void);
unsigned k_cpu_index(void);

uint64_t k_clock(void);
uint64_t k_clock_hz(void);
uint64_t k_time_ns(void); /* since boot */

/* Names the calling thread in traces. */
void k_thread_name(const char *name);

/*
 * Lets a thread run only on the CPUs whose bits are set; on none, it stands still. An interrupt
 * handler may call this for the thread that it interrupted.
 */
void k_thread_pin(struct k_thread *thread, uint64_t cpus);

/* Sets the calling thread's. A thread starts with 0, and runs only while no higher one is ready. */
void k_thread_priority(int priority);

/* The timer interrupts a running thread this often. The default is 4 ms. */
void k_set_time_slice(uint64_t ns);

uintptr_t k_irq_save(void);
void k_irq_restore(uintptr_t state);

/* An NMI arrives even while interrupts are masked. Either may be sent to the calling CPU. */
void k_send_ipi(unsigned cpu);
void k_send_nmi(unsigned cpu);

/* Handlers run on every such interrupt, get the interrupted address, and must not block. */
typedef void k_handler(uintptr_t pc);

void k_on_timer(k_handler *handler);
void k_on_ipi(k_handler *handler);
void k_on_nmi(k_handler *handler);

/* For breakpoints that are not the patcher's. Return true to resume at *pc, false to panic. */
void k_on_breakpoint(bool (*handler)(uintptr_t *pc));

/*
 * Modules, from `make module`; not in a production build. A module may define
 * `int module_init(void)`, which returns 0 to stay, and `void module_exit(void)`, which runs once,
 * before the first attempt to unload. These return 0, or an error that cw_last_error() explains.
 */
int k_module_load(const void *file, size_t size);
int k_module_receive(void); /* from the console, after the first line of `callwake send` */
int k_module_unload(const char *name);

/* Called before each line of a dump, even after a crash: the place to feed a watchdog. */
void k_on_dump_line(void (*feed)(void));

/* A line from the console, with editing, history and completion. NULL at the end of the input. */
const char *k_read_command(const char *prompt);

/* cw_command(), or on a line of their own `insmod` and `rmmod NAME`, which call the last two. */
int k_command(const char *line);

int module_init(void);
void module_exit(void);

/* Prints the message and a backtrace, and ends the run with a failure. */
_Noreturn void k_panic(const char *format, ...) CW_PRINTF(1);

#endif
