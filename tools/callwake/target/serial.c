/* serial.c: opens a serial port, and makes the user's terminal raw. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <termios.h>
#include <unistd.h>

#include "base/cleanup.h"
#include "base/linux.h"
#include "base/message.h"
#include "target/serial.h"

/* As it was found. A signal handler restores it, so this is static. */
static struct termios keyboard;

int serial_open(const char *path, unsigned baud)
{
	speed_t speed = serial_speed(baud);
	struct termios settings;
	int port;

	if (speed == B0)
		die("--baud takes a usual speed from 9600 to 4000000, such as 115200, not %u",
		    baud);
	port = open(path, O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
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
