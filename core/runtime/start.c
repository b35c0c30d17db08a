/* start.c: takes a microcontroller from reset to the end of main(), as a port of the library. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include <callwake.h>

#include "files.h"
#include "runtime.h"

#define STATUS_OF_BAD_COMMAND 2
#define STDOUT_BUFFER_SIZE    80
#define NS_PER_SECOND	      1000000000

extern uint32_t rt_data_start[], rt_data_end[], rt_bss_end[];
extern const uint32_t rt_data_image[];
extern const char rt_stack_lowest[], rt_stack_top[];

int main(int argc, char **argv);
void __libc_init_array(void);
void _init(void);
void _fini(void);

/* Volatile, because `callwake run` changes it after the link. */
__attribute__((used, section(".cw_board"))) const volatile struct k_launch k_launch = {
	.board = BOARD_NAME,
	.cpu_limit = 1,
};

static struct cw_port port = { .write = k_console_write };

/* Volatile, or the loops would become calls of newlib, whose functions may be gated. */
static void initialise_ram(void)
{
	const uint32_t *from = rt_data_image;
	volatile uint32_t *to = rt_data_start;

	while (to < rt_data_end)
		*to++ = *from++;
	while (to < rt_bss_end)
		*to++ = 0;
}

/* On a board, the trace can still be pulled afterwards, or asked for. */
_Noreturn static void end(void)
{
	if (k_launch.emulated)
		rt_leave_emulator();
	rt_serve_commands();
}

_Noreturn static void shut_down(int status)
{
	rt_console_end_line();
	rt_print(status < 0 ? "exit: -" : "exit: ");
	rt_print_number(status < 0 ? -(unsigned)status : (unsigned)status, 10);
	rt_print("\n");
	end();
}

void rt_fault(const char *cause, uintptr_t pc)
{
	cw_crash(cause, pc);
	rt_console_end_line();
	rt_print("panic: ");
	rt_print(cause);
	rt_print(" at 0x");
	rt_print_number(pc, 16);
	rt_print("\n");
	cw_crash_dump();
	end();
}

/* Only newlib's abort() calls this. Formatting the signal's number would link printf(). */
void k_panic(const char *format, ...)
{
	(void)format;
	rt_fault("aborted", (uintptr_t)__builtin_return_address(0));
}

/* A program that is traced from outside knows nothing of it, so its trace is sent for it. */
static void send_trace(void)
{
	struct cw_status status;

	if (cw_get_status(&status) ||
	    (!status.streaming && (!*cw_startup_commands() || status.dumps || !status.has_trace)))
		return;
	cw_finish();
	rt_console_end_line();
	cw_dump();
}

void _exit(int status)
{
	if (CW_CONSOLE)
		send_trace();
	shut_down(status);
}

int timespec_get(struct timespec *now, int base)
{
	uint64_t ticks = cw_clock();

	now->tv_sec = (time_t)(ticks / port.clock_hz);
	now->tv_nsec = (long)(ticks % port.clock_hz * NS_PER_SECOND / port.clock_hz);
	return base == TIME_UTC ? base : 0;
}

void _init(void)
{
}

void _fini(void)
{
}

void rt_start(void)
{
	static char stdout_buffer[STDOUT_BUFFER_SIZE];
	static char *no_arguments[1];

	initialise_ram();
	rt_cpu_start(&port);
	rt_board_start(&port);
	rt_console_start();
	rt_memory_share(&port);
	rt_print("callwake: " BOARD_NAME "\n");
	if (cw_start(&port))
		rt_fault(cw_last_error(), 0);
	if (CW_MAXSTACK)
		cw_thread_set_stack(cw_current_thread(), rt_stack_lowest,
				    (size_t)(rt_stack_top - rt_stack_lowest));
	/* newlib's own choice would take a kilobyte. */
	setvbuf(stdout, stdout_buffer, _IOLBF, sizeof(stdout_buffer));
	if (CW_CONSOLE && cw_command(cw_startup_commands()))
		shut_down(STATUS_OF_BAD_COMMAND);
	__libc_init_array();
	exit(main(0, no_arguments));
}
