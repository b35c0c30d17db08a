/* memory.c: shares the RAM that the image leaves free between the trace buffer and the heap. */
#include <errno.h>
#include <stdlib.h>

#include "files.h"
#include "runtime.h"

/* The least that cw_start() takes is a little under this. */
#define SMALLEST_BUFFER 1792

extern char rt_free_start[], rt_free_end[];

static char *heap_top = rt_free_start;
static char *heap_end;

void rt_memory_share(struct cw_port *port)
{
	size_t room = (size_t)(rt_free_end - rt_free_start);
	size_t size = RT_BUFFER_SIZE ?: room / 2 > SMALLEST_BUFFER ? room / 2 : SMALLEST_BUFFER;

	if (size > room)
		rt_fault("the image leaves no RAM for the trace buffer", 0);
	port->buffer_size = size & -sizeof(uint64_t);
	heap_end = rt_free_start + (room - port->buffer_size);
	port->buffer = heap_end;
	if (CW_CONSOLE) {
		port->alloc = malloc;
		port->free = free;
	}
}

void *_sbrk_r(struct _reent *reent, ptrdiff_t increment)
{
	if (increment > heap_end - heap_top)
		return (void *)(intptr_t)k_fail_with(reent, ENOMEM);
	heap_top += increment;
	return heap_top - increment;
}
