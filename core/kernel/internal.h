/* internal.h: what the kernel's files share. */
#ifndef K_INTERNAL_H
#define K_INTERNAL_H

#include <reent.h>
#include <threads.h>

#include <callwake.h>
#include <callwake/port.h>
#include <callwake/probe.h>

#include "module.h"
#include "platform.h"

#define K_NS_PER_SECOND UINT64_C(1000000000)
#define K_PATIENCE_S	30	       /* for the kernel's own spinning, after which it panics */
#define K_STACK_SIZE	(256 * 1024ul) /* with its guard page and struct k_thread */
#define K_MAX_THREADS	256
#define K_SHADOW_DEPTH	512
#define K_TSS_KEYS	64

/* The slots of modules lie just above k_machine.ram_end. */
#define K_MODULE_SLOTS (CW_PRODUCTION ? 0 : 4)

enum k_thread_state {
	K_THREAD_RUNNING,
	K_THREAD_READY,
	K_THREAD_WAITING,
	K_THREAD_ENDED,
};

struct k_thread {
	/* Under the scheduler's lock. */
	uintptr_t sp;
	enum k_thread_state state;
	uint64_t cpus;
	int priority;
	struct k_thread *next;
	const uint32_t *awaited;
	uint64_t deadline;
	unsigned last_cpu; /* its timer watches the deadline */

	uintptr_t frame_pointer; /* when it last rescheduled */
	uint64_t vacated;	 /* the last stretch of code that it was seen outside of */

	/* Its own. */
	const struct k_frame *interrupted;

	/* Set when it is created. */
	struct cw_thread *trace;
	struct cw_thread *fibre; /* what it ran when it last stopped: `trace`, or one of its own */
	struct _reent *reent;
	void *tls;
	uintptr_t entry;     /* its function */
	uintptr_t stack_top; /* 0 in an idle thread, which calls no module */
};

struct k_cpu {
	struct cw_cpu trace; /* first: the trampolines take the CPU pointer for it */
	unsigned index;
	struct k_thread *current;
	struct k_thread *ended; /* switched away from, and not yet buried */
	bool should_reschedule;
	struct k_thread idle;
};

extern struct k_cpu k_cpus[BOARD_MAX_CPUS];
extern struct k_machine k_machine;
extern const char cw_text_start[], cw_text_end[];
extern const char k_library_start[], k_library_end[];

/* cw_symbol() knows few of the library's functions, unless the image is built with NAMES=all. */
static inline __attribute__((always_inline)) bool k_is_in_library(uintptr_t address)
{
	return address >= (uintptr_t)k_library_start && address < (uintptr_t)k_library_end;
}

/* As k_arch_irq_save() and k_arch_irq_restore(), for a stretch that `irqsoff` should see. */
K_INLINE uintptr_t k_mask(void)
{
	uintptr_t irq = k_arch_irq_save();

	if (CW_IRQSOFF && cw_key_is_on(cw_irqsoff_key) && k_arch_irq_was_enabled(irq))
		cw_record_masking(true);
	return irq;
}

K_INLINE void k_unmask(uintptr_t irq)
{
	if (CW_IRQSOFF && cw_key_is_on(cw_irqsoff_key) && k_arch_irq_was_enabled(irq))
		cw_record_masking(false);
	k_arch_irq_restore(irq);
}

/* spinlock.c. Holding one masks interrupts. */
struct k_spinlock {
	unsigned held;
};

uintptr_t k_spin_lock(struct k_spinlock *lock);
void k_spin_unlock(struct k_spinlock *lock, uintptr_t irq);
uint64_t k_patience_deadline(void);

/* memory.c */
void k_memory_init(void);
void *k_memory_take(size_t size); /* for ever; NULL when RAM runs out */
void *k_stack_take(void);	  /* the lowest address of K_STACK_SIZE bytes, or NULL */
void k_stack_give_back(void *stack);
bool k_is_ram(uintptr_t address); /* mapped; no site */
bool k_is_guard_page(uintptr_t address);

/* sched.c */
void k_sched_add_cpu(void);
_Noreturn void k_idle(void);
void k_sched_start(struct k_thread *thread);
void k_sched_began(void);
_Noreturn void k_sched_end(void);
void k_sched_tick(void);
void k_reschedule(void);
bool k_can_block(void);

/*
 * Sleeps while *word == expected, until k_wake(word) or the deadline. False past the deadline. The
 * trace is told what `kind` of object the word is part of, unless that is NULL.
 */
bool k_wait(const uint32_t *word, uint32_t expected, uint64_t deadline, const char *kind);
void k_wake(const uint32_t *word, unsigned at_most);

bool k_all_threads_have_vacated(void);

/* vacate.c. Under the scheduler's lock, for the calling thread or one that is not running. */
bool k_thread_has_vacated(struct k_thread *thread, bool can_look);
int k_remove_when_vacated(const char *module); /* under the lock of the modules */

/* thread.c */
int k_thread_create(thrd_t *thread, const char *name, thrd_start_t function, void *argument);
bool k_daemon_create(const char *name, thrd_start_t function);
void k_thread_bury(struct k_thread *thread);
void *k_tls_for_idle(void);

/* tss.c */
void k_tss_destroy_all(void);

/* time.c */
uint64_t k_ticks_of_ns(uint64_t ns);
uint64_t k_ticks_of(const struct timespec *time);

/* console.c */
void k_console_write(const char *text, size_t length);
void k_console_write_unlocked(const char *text, size_t length);
void k_console_end_line(void);
size_t k_console_read(char *text, size_t size);
void k_console_interrupt(void);

/* Under stdin's lock. During a transfer, a read gives up after K_PATIENCE_S of silence. */
void k_console_set_transfer(bool on);

/* command.c */
const char *k_command_name(size_t index); /* NULL past the last */

/* receive.c. Reads all of a file's lines, even if it fails, and keeps at most `room` bytes. */
int k_receive_file(uint8_t *file, size_t room, size_t *size);

/* panic.c */
void k_stop_if_ending(void); /* no site */
_Noreturn void k_shut_down(int status);

/* trace.c */
void k_trace_start(void);
void k_trace_finish(void);

/* newlib.c */
void k_libc_init(void);

#endif
