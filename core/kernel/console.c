/* console.c: the serial console. Output is polled; input comes by interrupt, a line at a time. */
#include <stdio.h>
#include <string.h>

#include <callwake/editor.h>

#include "files.h"
#include "internal.h"

#define INPUT_SIZE   256u /* a power of two */
#define LINE_SIZE    4096
#define HISTORY_SIZE 4096
#define NAP_NS	     1000000
#define END_OF_FILE  '\x04'
#define SILENCE	     (-1)
#define GAP	     0x100 /* in the input, where some was lost */
#define DELETE	     '\x7f'

static mtx_t output_lock = { .type = mtx_recursive };
static char last_written = '\n';

static struct k_spinlock input_lock;
static uint16_t input[INPUT_SIZE];
static uint32_t input_received;
static uint32_t input_taken;

/* Under newlib's lock of stdin. */
static char line[LINE_SIZE];
static size_t line_length;
static size_t line_taken;
static bool in_transfer;
static bool end_is_pending;
static bool line_has_gap;

/* No site, or output would fill the trace, a character at a time. */
CW_NOTRACE static void put_when_ready(char c)
{
	uint64_t deadline;

	if (k_uart_put(c))
		return;
	/* A dead UART cannot be reported anywhere, but it must not hang the machine. */
	deadline = k_patience_deadline();
	while (!k_uart_put(c) && k_clock() < deadline)
		k_arch_relax();
}

void k_console_write_unlocked(const char *text, size_t length)
{
	for (size_t i = 0; i < length; i++) {
		put_when_ready(text[i]);
		last_written = text[i];
	}
}

void k_console_end_line(void)
{
	if (last_written != '\n')
		k_console_write_unlocked("\n", 1);
}

/* Where waiting is impossible, mixed output is better than none. */
void k_console_write(const char *text, size_t length)
{
	bool locked = k_can_block() && mtx_lock(&output_lock) == thrd_success;

	k_console_write_unlocked(text, length);
	if (locked)
		mtx_unlock(&output_lock);
}

/* A UART does not tell where in its FIFO the gap is, so all that it holds goes too. */
static uint16_t widen_gap(void)
{
	for (unsigned i = 0; i < INPUT_SIZE && k_uart_get() != -1; i++)
		continue;
	return GAP;
}

/* With no room left, input stays in the UART, which holds the sender back if it can. */
static void fetch_input(void)
{
	int c;

	while (input_received - input_taken < INPUT_SIZE && (c = k_uart_get()) != -1)
		input[input_received++ % INPUT_SIZE] =
			c == K_UART_OVERRUN ? widen_gap() : (uint8_t)c;
	k_uart_interrupt_on_input(input_received - input_taken < INPUT_SIZE);
}

void k_console_interrupt(void)
{
	uintptr_t irq = k_spin_lock(&input_lock);

	fetch_input();
	k_spin_unlock(&input_lock, irq);
	k_wake(&input_received, 1);
}

void k_console_set_transfer(bool on)
{
	in_transfer = on;
}

/*
 * A limited wait is made of short naps. An emulator that skips idle time would end one long sleep
 * before its host had a chance to deliver anything.
 */
static int wait_for_input(bool limited)
{
	uint64_t deadline = limited ? k_patience_deadline() : K_FOREVER;

	while (k_clock() < deadline) {
		uintptr_t irq = k_spin_lock(&input_lock);
		uint32_t position = input_taken;

		fetch_input();
		if (input_received != position) {
			int c = input[input_taken++ % INPUT_SIZE];

			k_spin_unlock(&input_lock, irq);
			return c;
		}
		k_spin_unlock(&input_lock, irq);
		k_wait(&input_received, position,
		       limited ? k_clock() + k_ticks_of_ns(NAP_NS) : K_FOREVER, NULL);
	}
	return SILENCE;
}

static int wait_for_character(bool limited)
{
	int c;

	while ((c = wait_for_input(limited)) == GAP) {
		k_console_write(K_INPUT_WAS_LOST, strlen(K_INPUT_WAS_LOST));
		line_has_gap = true;
	}
	return c;
}

/* Asked at the end of each line. What is left of such a line might be another command. */
static bool drops_line(void)
{
	bool drops = line_has_gap;

	line_has_gap = false;
	return drops;
}

/* Terminals end a line with CR, pipes with LF, and some programs with both. */
static int next_typed_character(bool limited)
{
	static bool after_return;
	int c = end_is_pending ? END_OF_FILE : wait_for_character(limited);

	end_is_pending = false;
	if (c == '\n' && after_return)
		c = wait_for_character(limited);
	after_return = c == '\r';
	return after_return ? '\n' : c;
}

static void edit_line(void)
{
	int c = '\0';

	line_length = 0;
	line_taken = 0;
	while (c != '\n' && line_length < LINE_SIZE) {
		c = next_typed_character(in_transfer);
		/* The input ends only once, and whoever reads commands must hear of it too. */
		end_is_pending = in_transfer && c == END_OF_FILE && !line_length;
		if (c == END_OF_FILE || c == SILENCE)
			return;
		if (c != '\b' && c != DELETE) {
			line[line_length] = (char)c;
			k_console_write(&line[line_length++], 1);
		} else if (line_length) {
			line_length--;
			k_console_write("\b \b", 3);
		}
		if (c == '\n' && drops_line()) {
			line_length = 0;
			c = '\0';
		}
	}
}

const char *k_read_command(const char *prompt)
{
	static const char *const more_commands[] = { "insmod", "rmmod", "exit", NULL };
	static char command[CW_MAX_COMMAND_LINE + 1];
	static char history[HISTORY_SIZE];
	static struct cw_editor editor = {
		.line = command,
		.line_size = sizeof(command),
		.history = history,
		.history_size = sizeof(history),
		.more_commands = more_commands,
	};
	const char *entered = NULL;

	editor.prompt = prompt;
	fflush(stdout);
	cw_editor_prompt(&editor);
	while (!entered) {
		char c = (char)next_typed_character(false);

		if (c == END_OF_FILE && !editor.length)
			return NULL;
		/* At the end of a line it deletes nothing, and a pipe ends its last line so. */
		entered = cw_editor_type(
			&editor, c == END_OF_FILE && editor.cursor == editor.length ? '\n' : c);
		if (entered && drops_line()) {
			entered = NULL;
			cw_editor_prompt(&editor);
		}
	}
	return entered;
}

size_t k_console_read(char *text, size_t size)
{
	if (line_taken == line_length)
		edit_line();
	if (size > line_length - line_taken)
		size = line_length - line_taken;
	memcpy(text, line + line_taken, size);
	line_taken += size;
	return size;
}
