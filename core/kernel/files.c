/* files.c: newlib's calls for files and processes. The console is the only file. */
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "files.h"

_ssize_t _write_r(struct _reent *reent, int file, const void *text, size_t length)
{
	if (file != STDOUT_FILENO && file != STDERR_FILENO)
		return k_fail_with(reent, EBADF);
	k_console_write(text, length);
	return (_ssize_t)length;
}

_ssize_t _read_r(struct _reent *reent, int file, void *text, size_t size)
{
	if (file != STDIN_FILENO)
		return k_fail_with(reent, EBADF);
	return (_ssize_t)k_console_read(text, size);
}

int _isatty_r(struct _reent *reent, int file)
{
	(void)reent;
	return file >= STDIN_FILENO && file <= STDERR_FILENO;
}

int _fstat_r(struct _reent *reent, int file, struct stat *status)
{
	*status = (struct stat){ .st_mode = S_IFCHR };
	return _isatty_r(reent, file) ? 0 : k_fail_with(reent, EBADF);
}

int _close_r(struct _reent *reent, int file)
{
	return _isatty_r(reent, file) ? 0 : k_fail_with(reent, EBADF);
}

int _getpid_r(struct _reent *reent)
{
	(void)reent;
	return 1;
}

/* raise() comes here for a signal that has no handler, as from abort() and assert(). */
int _kill_r(struct _reent *reent, int process, int signal)
{
	(void)reent;
	(void)process;
	k_panic("aborted by signal %d", signal);
}

/* There is no file system, so these ignore their arguments. */
#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters) */

_off_t _lseek_r(struct _reent *reent, int file, _off_t offset, int origin)
{
	return k_fail_with(reent, ESPIPE);
}

int _open_r(struct _reent *reent, const char *path, int flags, int mode)
{
	return k_fail_with(reent, ENOENT);
}

int _stat_r(struct _reent *reent, const char *path, struct stat *status)
{
	return k_fail_with(reent, ENOENT);
}

int _link_r(struct _reent *reent, const char *from, const char *to)
{
	return k_fail_with(reent, ENOENT);
}

int _rename_r(struct _reent *reent, const char *from, const char *to)
{
	return k_fail_with(reent, ENOENT);
}

int _unlink_r(struct _reent *reent, const char *path)
{
	return k_fail_with(reent, ENOENT);
}

int _fcntl_r(struct _reent *reent, int file, int command, int argument)
{
	return k_fail_with(reent, ENOSYS);
}

/* NOLINTEND(misc-unused-parameters) */
