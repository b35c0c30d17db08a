/*
 * jtag.c: the test access port, behind OpenOCD's remote_bitbang adapter.
 *
 * Usage: bridge QEMU_SOCKET [FLASH_FILE | CHIP], with a listening socket for OpenOCD as standard
 * input. It serves one OpenOCD after another, and ends when QEMU does.
 */
#include <err.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "bridge.h"

#define PIN_TDI 1
#define PIN_TMS 2
#define PIN_TCK 4

/* clang-format off */
enum state {
	RESET, IDLE,
	SELECT_DR, CAPTURE_DR, SHIFT_DR, EXIT1_DR, PAUSE_DR, EXIT2_DR, UPDATE_DR,
	SELECT_IR, CAPTURE_IR, SHIFT_IR, EXIT1_IR, PAUSE_IR, EXIT2_IR, UPDATE_IR,
};

/* With TMS low, and high. */
static const enum state next_state[][2] = {
	[RESET]      = { IDLE, RESET },			[IDLE]       = { IDLE, SELECT_DR },
	[SELECT_DR]  = { CAPTURE_DR, SELECT_IR },	[SELECT_IR]  = { CAPTURE_IR, RESET },
	[CAPTURE_DR] = { SHIFT_DR, EXIT1_DR },		[CAPTURE_IR] = { SHIFT_IR, EXIT1_IR },
	[SHIFT_DR]   = { SHIFT_DR, EXIT1_DR },		[SHIFT_IR]   = { SHIFT_IR, EXIT1_IR },
	[EXIT1_DR]   = { PAUSE_DR, UPDATE_DR },		[EXIT1_IR]   = { PAUSE_IR, UPDATE_IR },
	[PAUSE_DR]   = { PAUSE_DR, EXIT2_DR },		[PAUSE_IR]   = { PAUSE_IR, EXIT2_IR },
	[EXIT2_DR]   = { SHIFT_DR, UPDATE_DR },		[EXIT2_IR]   = { SHIFT_IR, UPDATE_IR },
	[UPDATE_DR]  = { IDLE, SELECT_DR },		[UPDATE_IR]  = { IDLE, SELECT_DR },
};
/* clang-format on */

static struct {
	enum state state;
	int pins;
	uint64_t instruction;
	struct scan shifter;
} tap;

static void set_pins(int pins)
{
	bool rising = pins & ~tap.pins & PIN_TCK;

	tap.pins = pins;
	if (!rising)
		return;
	if (tap.state == SHIFT_DR || tap.state == SHIFT_IR)
		tap.shifter.bits =
			tap.shifter.bits >> 1 | (pins & PIN_TDI ? BIT(tap.shifter.length - 1) : 0);
	tap.state = next_state[tap.state][!!(pins & PIN_TMS)];

	if (tap.state == RESET)
		tap.instruction = chip_idcode_instruction;
	else if (tap.state == CAPTURE_IR)
		tap.shifter = chip_instruction_capture;
	else if (tap.state == UPDATE_IR)
		tap.instruction = tap.shifter.bits;
	else if (tap.state == CAPTURE_DR)
		tap.shifter = chip_capture(tap.instruction);
	else if (tap.state == UPDATE_DR)
		chip_update(tap.instruction, tap.shifter.bits);
}

/* A digit sets the three pins, and R reads TDO. Returns false once OpenOCD has gone. */
static bool serve(int openocd)
{
	static char requests[1 << 16], answers[sizeof(requests)];
	ssize_t count = read(openocd, requests, sizeof(requests));
	ssize_t answered = 0;

	for (ssize_t i = 0; i < count; i++) {
		if (requests[i] >= '0' && requests[i] <= '7')
			set_pins(requests[i] - '0');
		else if (requests[i] == 'R')
			answers[answered++] = tap.shifter.bits & 1 ? '1' : '0';
	}
	return count > 0 &&
	       (!answered || send(openocd, answers, (size_t)answered, MSG_NOSIGNAL) == answered);
}

int main(int argc, char **argv)
{
	int openocd = -1;

	if (argc < 2)
		errx(EXIT_FAILURE, "usage: bridge QEMU_SOCKET [FLASH_FILE | CHIP]");
	gdb_connect(argv[1]);
	chip_attach(argv[2]);

	for (;;) {
		struct pollfd watched[] = {
			{ gdb_socket, POLLIN, 0 },
			{ openocd < 0 ? STDIN_FILENO : openocd, POLLIN, 0 },
		};

		chip_run();
		if (poll(watched, 2, -1) < 0)
			err(EXIT_FAILURE, "poll");
		if (watched[0].revents & POLLHUP)
			return EXIT_SUCCESS;

		if (watched[0].revents) {
			chip_stop();
		} else if (openocd < 0) {
			openocd = accept(STDIN_FILENO, NULL, NULL);
		} else if (!serve(openocd)) {
			close(openocd);
			openocd = -1;
		}
	}
}
