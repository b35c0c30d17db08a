/* console.c: the board's UART, or RTT. */
#include <callwake.h>
#include <callwake/rtt.h>

#include "files.h"
#include "runtime.h"

#define END_OF_FILE '\x04'
#define DELETE	    '\x7f'
#define LINE_SIZE   128

/* Far longer than a character takes, at any speed of the CPU. */
#define MOST_TRIES 10000000

#define DEEPEST_FIFO 16

static bool is_in_line;
static bool line_has_gap;

void rt_console_start(void)
{
	if (RT_CONSOLE_IS_RTT)
		cw_rtt_start();
	else
		rt_uart_start();
}

static void put(char character)
{
	if (RT_CONSOLE_IS_RTT) {
		cw_rtt_write(&character, 1);
		return;
	}
	for (unsigned tries = 0; tries < MOST_TRIES && !rt_uart_put(character); tries++)
		continue;
}

void k_console_write(const char *text, size_t length)
{
	for (; length; length--, text++) {
		if (*text == '\n')
			put('\r');
		put(*text);
		is_in_line = *text != '\n';
	}
}

void rt_print(const char *text)
{
	for (; *text; text++)
		k_console_write(text, 1);
}

void rt_print_number(uint32_t number, unsigned base)
{
	if (number >= base)
		rt_print_number(number / base, base);
	k_console_write(&"0123456789abcdef"[number % base], 1);
}

void rt_console_end_line(void)
{
	if (is_in_line)
		rt_print("\n");
}

/* A UART does not tell where in its FIFO the gap is, so all that it holds goes too. */
static void report_gap(void)
{
	for (unsigned i = 0; i < DEEPEST_FIFO && rt_uart_get() != -1; i++)
		continue;
	if (!line_has_gap)
		rt_print(K_INPUT_WAS_LOST);
	line_has_gap = true;
}

static char next_character(void)
{
	static bool follows_return;

	for (;;) {
		int character = RT_CONSOLE_IS_RTT ? cw_rtt_get() : rt_uart_get();
		bool is_second_half = follows_return && character == '\n';

		if (character == RT_UART_OVERRUN)
			report_gap();
		if (character < 0)
			continue;
		follows_return = character == '\r';
		if (!is_second_half)
			return follows_return ? '\n' : (char)character;
	}
}

/* Reads up to the end of a line, as a terminal does. */
size_t k_console_read(char *text, size_t size)
{
	size_t length = 0;

	while (length < size && (!length || text[length - 1] != '\n')) {
		char character = next_character();

		if (character == END_OF_FILE)
			break;
		if (line_has_gap) {
			line_has_gap = character != '\n';
			length = 0;
		} else if (character != DELETE && character != '\b') {
			text[length++] = character;
			k_console_write(&character, 1);
		} else if (length) {
			length--;
			rt_print("\b \b");
		}
	}
	return length;
}

void rt_serve_commands(void)
{
	char line[LINE_SIZE];
	bool is_too_long = false;

	for (;;) {
		size_t length = k_console_read(line, sizeof(line));

		if (!CW_CONSOLE || !length)
			continue;
		if (line[length - 1] != '\n') {
			is_too_long = true;
			continue;
		}
		line[length - 1] = '\0';
		if (is_too_long)
			rt_print("error: that line is too long for this console\n");
		else
			cw_command(line);
		is_too_long = false;
	}
}
