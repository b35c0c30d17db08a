/* linux.h: all that the tool needs beyond POSIX from the kernel. A port replaces linux.c. */
#ifndef BASE_LINUX_H
#define BASE_LINUX_H

#include <stddef.h>
#include <termios.h>

/*
 * Makes a file that lives only in memory, so that nothing is left behind however the tool ends.
 * Returns a path by which a child process can open it; or NULL, and sets errno.
 */
char *make_memory_file(const void *data, size_t size);

/* Both ends close on exec. The capacity is only a wish; 0 keeps the default. Dies on failure. */
void make_pipe(int ends[2], int capacity);

/* For a child process: it gets SIGTERM when the tool ends, even by SIGKILL. */
void end_with_parent(void);

/* Of this program. The caller frees it. Dies on failure. */
char *own_path(void);

/* B0 if the system has no such speed. POSIX names none above 38400. */
speed_t serial_speed(unsigned baud);

#endif
