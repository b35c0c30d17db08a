/*
 * port.h: all that the library asks of a firmware, and all that a firmware must tell it.
 *
 * A single-CPU loop fills in the first part of struct cw_port and calls cw_start(). With
 * several CPUs, also assemble <callwake/trampolines.inc> with a macro that finds this CPU's
 * struct cw_cpu. Functions named in struct cw_port may have sites, unless it says otherwise.
 */
#ifndef CALLWAKE_PORT_H
#define CALLWAKE_PORT_H

#include <callwake/layout.h>
#include <callwake/mark.h>
#include <callwake/patch.h>

CW_BEGIN_DECLS

/* The registers that must be saved around a callback that may use floating point. */
enum cw_fp {
	CW_FP_NONE,  /* there is no FPU, or it is off */
	CW_FP_BASIC, /* scalar, NEON or SSE */
	CW_FP_WIDE,  /* SVE, AVX, RISC-V's V, LSX or LASX is on */
};

struct cw_port {
	/* Required. write() is called from commands, with whole lines if it can, and may block. */
	void (*write)(const char *text, size_t length);
	uint64_t clock_hz;
	void *buffer; /* shared out among the CPUs, less a header of 1 KiB or more; aligned to 16 */
	size_t buffer_size;

	/* Where the start of the text can be written. 0: at its own address. */
	uintptr_t text_alias;

	/*
	 * For text that no lasting mapping can write. They bracket each write of up to 8 bytes, in
	 * any context, with interrupts masked, and have no sites. The first returns where to write.
	 */
	uintptr_t (*open_text)(uintptr_t address);
	void (*close_text)(uintptr_t address);

	/*
	 * SMP. send_ipi() runs with interrupts masked and makes that CPU call cw_ipi(). It needs no
	 * barrier: the library orders its own memory accesses against the interrupt, at both ends.
	 */
	unsigned cpus;	   /* how many may come online; 0 means 1 */
	unsigned boot_cpu; /* the id of the one that calls cw_start() */
	void (*send_ipi)(unsigned cpu);

	/* Lets other threads run during a long wait. May be called with interrupts masked. */
	void (*yield)(void);

	/*
	 * These enable `profile`, larger buffers, `patch log`, and more hooks that share functions.
	 * Called from commands. Memory is aligned to 16. Without free(), none is given back.
	 */
	void *(*alloc)(size_t size);
	void (*free)(void *memory);

	/* Enables stack traces: whether a word there can be read. Any context; has no site. */
	cw_bool (*is_stack)(uintptr_t address);

	/* For cw_crash() and a trigger's dump: any context, no locks. write() is the default. */
	void (*write_polled)(const char *text, size_t length);
	void (*feed_watchdog)(void); /* before each line of any dump */

	/* Writes data back to RAM after a freeze, if the ISA has no standard way. Any context. */
	void (*clean_cache)(const void *start, size_t size);

	/* Called from `stream on`, to start a thread that calls cw_stream_drain(). False if not. */
	cw_bool (*start_stream)(void);

	/* Called on each CPU, interrupts masked, before a change enters the text log. */
	void (*drain_hardware_trace)(void);

	/* Which of the optional calls below the firmware makes. */
	cw_bool reports_traps;
	cw_bool reports_nmis;
	cw_bool reports_breakpoints;

	/*
	 * It has threads, and no call to cw_thread_switch(). They share their CPU's struct
	 * cw_thread, and whatever hooks returns is refused.
	 */
	cw_bool hides_threads;

	/* `buffer` outlives a warm reset. Boots use its halves in turn, for `dump --previous`. */
	cw_bool buffer_is_retained;

	enum cw_fp fp;
	cw_bool basic_nop; /* this CPU faults on the preferred nop */
	struct cw_patch_options patch;

	/*
	 * For a counter of fewer than 64 bits; 0 means 64. Each CPU must make a record at least
	 * once in a period of it, and a profile, --min or a trigger can time only half a period.
	 */
	unsigned clock_bits;

	/* The library numbers threads from here on. Set it above any for cw_thread_set_id(). */
	uint32_t first_thread_id;

#if CW_MICROCONTROLLER
	/*
	 * The register that runs at clock_hz, through all values of clock_bits bits; there, 0 means
	 * 32. An architecture that has a counter of its own does not read this.
	 */
	const volatile uint32_t *counter;
	cw_bool counts_down;
#else
	cw_bool reports_probes; /* it calls cw_probe_hit(), from <callwake/probe.h> */
#endif
};

/*
 * Call once, on the boot CPU, with interrupts masked, before other CPUs run code with sites.
 * Arms the sites and brings this CPU online as port.boot_cpu. `port` must stay valid. Once .bss is
 * clear, the calls for threads, traps and IPIs below may come before this one.
 *
 * A boot loader that relocates itself calls it again from the copy, while the original is intact.
 */
int cw_start(const struct cw_port *port);

/*
 * For a restart with the image still in RAM: switches every site and static key off. Call it with
 * interrupts masked and the other CPUs stopped, last thing before the restart or first thing after.
 */
int cw_restore_text(const struct cw_port *port);

/*
 * Call right after changing the clock's rate and port.clock_hz, or the CPU's speed, from where
 * commands may run. The trace keeps its times, and the profile only its counts.
 */
int cw_clock_changed(void);

#if CW_MICROCONTROLLER
/*
 * A record keeps only the counter's own bits, so the library must be told of its wraps. Call the
 * first at least twice in each period of it, or the second from the interrupt that each wrap
 * raises.
 */
void cw_clock_poll(void);
void cw_clock_wrapped(void);
#endif

/* Ticks at port.clock_hz. A microcontroller's have 64 bits too, once cw_start() has run. */
uint64_t cw_clock(void);

/*
 * For a gated image whose start-up code calls C before RAM is initialised: call this first, once
 * there is a stack. On Cortex-M, `callwake prepare` makes the reset vector do so.
 */
void cw_close_gates(void);

/* What `callwake prepare -c` wrote into the image, for cw_command(); "" if nothing. */
const char *cw_startup_commands(void);

/*
 * SMP. Each other CPU calls cw_cpu_online(), interrupts masked, before it runs any code with
 * sites, and cw_cpu_offline() after the last. Its struct cw_cpu starts out zeroed. `id` is any
 * number; send_ipi() gets it back. What the CPU was running becomes its first_thread.
 */
int cw_cpu_online(unsigned id);
void cw_cpu_offline(void);

/* Call from the IPI handler, masked, after clearing the IPI. Spurious calls are harmless. */
void cw_ipi(void);

/*
 * Threads. `frames` is the shadow stack: count - 1 calls can be hooked at once. Remove a thread
 * once it can never run again. Not from an NMI.
 */
void cw_thread_add(struct cw_thread *thread, const char *name, struct cw_frame *frames,
		   size_t count);
void cw_thread_remove(struct cw_thread *thread);
void cw_thread_rename(struct cw_thread *thread, const char *name);

/* For `maxstack`. Without it, a stack is counted from the outermost call that can be found. */
void cw_thread_set_stack(struct cw_thread *thread, const void *lowest, size_t size);

/*
 * Gives a thread the firmware's own id, from 1 to CW_THREAD_ID_MASK, before it first runs. Fails if
 * a living thread has it.
 */
int cw_thread_set_id(struct cw_thread *thread, uint32_t id);

/*
 * Call with interrupts masked, once `next` is chosen and before it runs. Until the stacks are
 * switched, the caller may return, and call functions that return.
 */
void cw_thread_switch(struct cw_thread *next);

/* With interrupts masked. A scheduler whose threads run fibres keeps this, to switch back to it. */
struct cw_thread *cw_current_thread(void);

/*
 * Tells that this thread's calls at or below stack pointer `sp` will never return: call it
 * before a longjmp, or with UINTPTR_MAX before a thread ends. Without it returns stay correct,
 * but the trace closes those calls late.
 */
void cw_unwind(uintptr_t sp);

/*
 * Puts this thread's real return addresses back on its stack, for an unwinder that reads them:
 * call it before throwing a C++ exception, outside interrupts. Its open calls end untimed.
 */
void cw_unhook_returns(void);

/* For backtraces: the real return address, given one that was read from the stack at `slot`. */
uintptr_t cw_real_return(uintptr_t address, uintptr_t slot);

/*
 * reports_traps enables the restartable recorders, on-demand arming, and hooks that see interrupts
 * taken inside a callback. Bracket every interrupt, from code without sites, interrupts masked,
 * with any rescheduling inside the bracket. Resume at the address that cw_trap_enter() returns.
 */
struct cw_trap {
	struct cw_thread *thread;
	cw_bool inside_site;
	cw_bool in_callback;
	uint16_t slot; /* of a probe, from 1, if the thread was stopped in one */
	struct cw_context context;
	uint64_t scope;
	uint64_t unreported;
};

uintptr_t cw_trap_enter(struct cw_trap *trap, uintptr_t pc);
void cw_trap_exit(const struct cw_trap *trap);

/* reports_nmis enables NMI handlers with sites. Bracket each NMI, from code without sites. */
struct cw_nmi {
	struct cw_ring *ring;
	struct cw_trap trap;
	uint64_t overhead;
	uint64_t profile_overhead;
	uint64_t accounted;
};

void cw_nmi_enter(struct cw_nmi *nmi);
void cw_nmi_exit(const struct cw_nmi *nmi);

/*
 * reports_breakpoints enables the trap protocol, which patches without parking the other CPUs.
 * Call it first thing, from code without sites, with interrupts still masked. On true, resume
 * with the updated registers. On false, the breakpoint is the firmware's own.
 * <callwake/isa.h> says which register `link` is.
 */
struct cw_breakpoint {
	uintptr_t pc; /* of the breakpoint instruction itself */
	uintptr_t sp;
	uintptr_t link;
};

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wshadow" /* in C++, the function hides the structure's name */
cw_bool cw_breakpoint(struct cw_breakpoint *registers);
#pragma GCC diagnostic pop

/*
 * For a fault handler, in this order, with its own report between them. The first marks the place
 * and freezes the trace. The second dumps it, if there is any. Neither locks or needs interrupts,
 * and other CPUs may run on: the second gives one of them up to 100 ms to finish a line. They need
 * 1 KiB of stack. The firmware must not carry on afterwards, and commands are refused.
 */
void cw_crash(const char *cause, uintptr_t pc);
void cw_crash_dump(void);

/*
 * Sends part of a stream, from a thread or the main loop, without recording itself. Returns how
 * many records it sent, or a negative error; CW_EINVAL once the stream has ended.
 */
int cw_stream_drain(void);

/*
 * Leaves the calling thread's own calls out of the trace from now on, or lets them in again.
 * Without reports_traps, or with hides_threads, they cannot be told from those of an interrupt or
 * another thread, so all count as lost.
 */
void cw_thread_silence(cw_bool silent);

/*
 * Trace points for an interrupt handler, which tell its time from the interrupted function's. No
 * thread switch may come between them. Each costs one nop while no recorder is on.
 */
void cw_record_irq(cw_bool entering, unsigned number);

static inline __attribute__((always_inline)) void cw_trace_irq_enter(unsigned number)
{
	if (cw_key_is_on(cw_recorder_key))
		cw_record_irq(1, number);
}

static inline __attribute__((always_inline)) void cw_trace_irq_exit(unsigned number)
{
	if (cw_key_is_on(cw_recorder_key))
		cw_record_irq(0, number);
}

/*
 * Trace points for `irqsoff`: just after interrupts become masked, and just before they become
 * unmasked or the CPU sleeps. Neither is for a nested mask. Each costs one nop while that is off.
 */
extern struct cw_key cw_irqsoff_key;

void cw_record_masking(cw_bool is_masked);

static inline __attribute__((always_inline)) void cw_trace_irqs_off(void)
{
	if (CW_IRQSOFF && cw_key_is_on(cw_irqsoff_key))
		cw_record_masking(1);
}

static inline __attribute__((always_inline)) void cw_trace_irqs_on(void)
{
	if (CW_IRQSOFF && cw_key_is_on(cw_irqsoff_key))
		cw_record_masking(0);
}

/*
 * Trace points for a scheduler: a thread has become ready, before any CPU can switch to it; and the
 * running thread is about to wait for an object, of a kind such as "mutex". Each costs one nop
 * while no recorder is on.
 */
void cw_record_wake(const struct cw_thread *thread);
void cw_record_block(const void *object, const char *kind);

static inline __attribute__((always_inline)) void cw_trace_wake(const struct cw_thread *thread)
{
	if (CW_WAKEUP && cw_key_is_on(cw_recorder_key))
		cw_record_wake(thread);
}

static inline __attribute__((always_inline)) void cw_trace_block(const void *object,
								 const char *kind)
{
	if (CW_WAKEUP && cw_key_is_on(cw_recorder_key))
		cw_record_block(object, kind);
}

CW_END_DECLS

#endif
