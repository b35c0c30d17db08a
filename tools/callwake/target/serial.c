/* serial.c: see serial.h. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <termios.h>
#include <unistd.h>

#include "base/array.h"
#include "base/cleanup.h"
#include "base/message.h"
#include "target/serial.h"

#define SPEED(baud) { baud, B##baud }

static struct termios keyboard;

static speed_t speed_of(unsigned baud)
{
	static const struct {
		unsigned baud;
		speed_t speed;
	} speeds[] = { SPEED(9600),    SPEED(19200),   SPEED(38400),   SPEED(57600),
		       SPEED(115200),  SPEED(230400),  SPEED(460800),  SPEED(500000),
		       SPEED(921600),  SPEED(1000000), SPEED(1500000), SPEED(2000000),
		       SPEED(3000000), SPEED(4000000) };

	for (size_t i = 0; i < COUNT(speeds); i++) {
		if (speeds[i].baud == baud)
			return speeds[i].speed;
	}
	die("--baud takes a usual speed from 9600 to 4000000, such as 115200, not %u", baud);
}

int serial_open(const char *path, unsigned baud)
{
	speed_t speed = speed_of(baud);
	int port = open(path, O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
	struct termios settings;

	if (port < 0 && errno == ENOENT)
		die("there is no port %s; plug the adapter in, and see ls /dev/serial/by-id", path);
	if (port < 0 && errno == EACCES)
		die("you may not open %s; join its group, as with `sudo adduser $USER dialout`, "
		    "and log in again",
		    path);
	if (port < 0)
		die("cannot open %s: %s", path, strerror(errno));
	if (tcgetattr(port, &settings))
		die("%s is neither a serial port nor a pty", path);
	if (flock(port, LOCK_EX | LOCK_NB))
		die("another program has %s open; close that first", path);

	cfmakeraw(&settings);
	settings.c_cflag = (settings.c_cflag | CLOCAL | CREAD) & ~(CSTOPB | CRTSCTS);
	settings.c_iflag &= ~(tcflag_t)IXOFF;
	if (cfsetspeed(&settings, speed) || tcsetattr(port, TCSANOW, &settings))
		die("%s does not take %u baud: %s", path, baud, strerror(errno));
	return port;
}

static void restore_keyboard(void)
{
	tcsetattr(STDIN_FILENO, TCSANOW, &keyboard);
}

void keyboard_make_raw(void)
{
	struct termios raw;

	if (tcgetattr(STDIN_FILENO, &keyboard))
		return;
	on_stop(restore_keyboard);
	raw = keyboard;
	cfmakeraw(&raw);
	/* Firmware often ends its lines with LF alone. */
	raw.c_oflag = keyboard.c_oflag;
	tcsetattr(STDIN_FILENO, TCSANOW, &raw);
}
