/* newlib.c: newlib's streams, memory and exit. files.c has its other system calls. */
#include <errno.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "files.h"
#include "internal.h"

void _init(void);
void _fini(void);

CW_NOTRACE struct _reent *__getreent(void)
{
	thrd_t self = thrd_current();

	return self ? self->reent : _impure_ptr;
}

static _READ_WRITE_RETURN_TYPE read_console(struct _reent *reent, void *cookie, char *text,
					    int size)
{
	(void)cookie;
	return (_READ_WRITE_RETURN_TYPE)_read_r(reent, STDIN_FILENO, text, (size_t)size);
}

/* Sets the shared streams up while there is one thread, and has exit() flush them. */
void k_libc_init(void)
{
	setvbuf(stdout, NULL, _IOLBF, BUFSIZ);
	setvbuf(stdin, NULL, _IOLBF, BUFSIZ);
	/*
	 * A reader holds this stream's lock while it waits, and exit() and fflush(NULL) would wait
	 * for that lock in turn. They pass over a stream that has no descriptor.
	 */
	stdin->_read = read_console;
	stdin->_file = -1;
}

void _init(void)
{
}

void _fini(void)
{
}

void _exit(int status)
{
	k_trace_finish();
	k_shut_down(status);
}

/* Memory is never given back, and malloc copes with the gaps that the kernel leaves. */
void *_sbrk_r(struct _reent *reent, ptrdiff_t increment)
{
	void *memory = increment >= 0 ? k_memory_take((size_t)increment) : NULL;

	return memory ?: (void *)(intptr_t)k_fail_with(reent, ENOMEM);
}

void *__real__calloc_r(struct _reent *reent, size_t count, size_t size);
void *__wrap__calloc_r(struct _reent *reent, size_t count, size_t size);

/* newlib 3.3 lets the product overflow. */
CW_NOTRACE void *__wrap__calloc_r(struct _reent *reent, size_t count, size_t size)
{
	if (size && count > SIZE_MAX / size) {
		k_fail_with(reent, ENOMEM);
		return NULL;
	}
	return __real__calloc_r(reent, count, size);
}

int posix_memalign(void **memory, size_t alignment, size_t size)
{
	void *block;

	if (!alignment || alignment & (alignment - 1))
		return EINVAL;
	block = memalign(alignment, size);
	if (!block)
		return ENOMEM;
	*memory = block;
	return 0;
}
