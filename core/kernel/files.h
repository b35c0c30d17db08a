/* files.h: what files.c needs. The microcontrollers' run-time provides it too. */
#ifndef K_FILES_H
#define K_FILES_H

#include <reent.h>

#include <callwake/kernel.h>

void k_console_write(const char *text, size_t length);
size_t k_console_read(char *text, size_t size);

static inline int k_fail_with(struct _reent *reent, int error)
{
	reent->_errno = error;
	return -1;
}

/* What a console says when its UART has overrun. */
#define K_INPUT_WAS_LOST \
	"\nerror: input came too fast, and this line is dropped; `callwake monitor` paces it\n"

#endif
