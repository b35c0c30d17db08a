/* linux.c: the calls and constants that only Linux has. */
#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/array.h"
#include "base/linux.h"
#include "base/message.h"

#define SPEED(baud) { baud, B##baud }

char *make_memory_file(const void *data, size_t size)
{
	int descriptor = memfd_create("image", 0);

	if (descriptor < 0 || write(descriptor, data, size) != (ssize_t)size)
		return NULL;
	return g_strdup_printf("/proc/self/fd/%d", descriptor);
}

void make_pipe(int ends[2], int capacity)
{
	if (pipe2(ends, O_CLOEXEC))
		die("cannot make a pipe: %s", strerror(errno));
	if (capacity)
		fcntl(ends[0], F_SETPIPE_SZ, capacity);
}

void end_with_parent(void)
{
	prctl(PR_SET_PDEATHSIG, SIGTERM);
}

char *own_path(void)
{
	char *path = g_file_read_link("/proc/self/exe", NULL);

	if (!path)
		die("cannot tell where this program lies: is /proc mounted?");
	return path;
}

speed_t serial_speed(unsigned baud)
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
	return B0;
}
