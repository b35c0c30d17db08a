/* trace.c: this kernel as a port of the library. */
#include <malloc.h>
#include <setjmp.h>
#include <stdlib.h>

#include "internal.h"
#include "launch.h"

#define BUFFER_PER_CPU (1024 * 1024ul)
#define HEADER_ROOM    (32 * 1024ul)
#define CACHE_LINE     128
#define STREAM_REST_NS 20000000
/* An emulated CPU can be off its host for a long time. */
#define QEMU_TIMEOUT_MS 5000

static uint32_t streams_started;

static void *allocate_buffer(size_t size)
{
	return size < k_machine.ram_end ? memalign(CACHE_LINE, size) : NULL;
}

static void yield_if_possible(void)
{
	if (k_can_block())
		thrd_yield();
}

static int drain_stream(void *unused)
{
	(void)unused;
	cw_thread_silence(true);
	for (;;) {
		uint32_t started = __atomic_load_n(&streams_started, __ATOMIC_RELAXED);
		int sent = cw_stream_drain();

		if (sent == CW_EINVAL)
			k_wait(&streams_started, started, K_FOREVER, NULL);
		else if (sent <= 0)
			thrd_sleep(&(struct timespec){ .tv_nsec = STREAM_REST_NS }, NULL);
	}
	return 0;
}

/* One thread serves every stream, and sleeps between them. */
static bool start_stream(void)
{
	if (!streams_started && !k_daemon_create("stream", drain_stream))
		return false;
	__atomic_fetch_add(&streams_started, 1, __ATOMIC_RELAXED);
	k_wake(&streams_started, 1);
	return true;
}

static void (*watchdog_feeder)(void);

void k_on_dump_line(void (*feed)(void))
{
	watchdog_feeder = feed;
}

static void feed_watchdog(void)
{
	if (watchdog_feeder)
		watchdog_feeder();
}

static struct cw_port port = {
	.write = k_console_write,
	.write_polled = k_console_write_unlocked,
	.feed_watchdog = feed_watchdog,
	.start_stream = CW_STREAM ? start_stream : NULL,
	.buffer_is_retained = true,
	.text_alias = K_TEXT_ALIAS,
	.send_ipi = k_send_ipi,
	.yield = yield_if_possible,
	.alloc = allocate_buffer,
	.free = free,
	.is_stack = k_is_ram,
	.reports_traps = true,
	.reports_nmis = CW_SMP ? CW_ATOMICS : false,
	.reports_breakpoints = true,
	.reports_probes = true,
	.patch.arming = K_ARM_ON_DEMAND ? CW_ARM_ON_DEMAND : CW_ARM_AT_BOOT,
};

void k_trace_start(void)
{
	port.clock_hz = k_clock_hz();
	port.cpus = k_cpu_count();
	/* At the same address on every boot, and never cleared. */
	port.buffer_size = 2 * (port.cpus * BUFFER_PER_CPU + HEADER_ROOM);
	port.buffer = k_memory_take(port.buffer_size);
	port.fp = k_arch_fp();
	port.basic_nop = k_arch_needs_basic_nop();
	/* The image of a real board gets what QEMU needs only while it is in QEMU. */
	if (BOARD_IS_QEMU || k_launch.emulated) {
		port.patch.timeout_ms = QEMU_TIMEOUT_MS;
		port.patch.qemu_rewrite = true;
	}
	if (cw_start(&port))
		k_panic("%s", cw_last_error());

	if (cw_command(cw_startup_commands()))
		k_shut_down(2);
}

/* A program that is traced from outside knows nothing of it, so its trace is sent for it. */
void k_trace_finish(void)
{
	struct cw_status status;

	if ((!*cw_startup_commands() && !streams_started) || cw_get_status(&status))
		return;
	if (!status.streaming && (!*cw_startup_commands() || status.dumps || !status.has_trace))
		return;
	cw_finish();
	k_console_end_line();
	cw_command("dump");
}

/* The linker sends every longjmp() here, so that the trace closes the skipped calls at once. */
_Noreturn void __real_longjmp(jmp_buf target, int value);
_Noreturn void __wrap_longjmp(jmp_buf target, int value);

CW_NOTRACE void __wrap_longjmp(jmp_buf target, int value)
{
	cw_unwind(((const uintptr_t *)target)[K_JMP_BUF_SP]);
	/* Not every newlib port turns 0 into 1. */
	__real_longjmp(target, value ?: 1);
}
