/* alloc.c: memory that is never refused. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/message.h"

void *allocate(size_t count, size_t size)
{
	void *memory = calloc(count ?: 1, size);

	if (!memory)
		die("out of memory");
	return memory;
}

/* The capacity is implied: it is the count, rounded up to a power of two. */
void *make_room(void *array, size_t count, size_t size)
{
	if (!(count & (count - 1))) {
		array = reallocarray(array, count ? 2 * count : 1, size);
		if (!array)
			die("out of memory");
	}
	memset((char *)array + count * size, 0, size);
	return array;
}

char *copy_text(const char *text, size_t length)
{
	return memcpy(allocate(length + 1, 1), text, length);
}

char *format_text(const char *format, ...)
{
	va_list arguments;
	size_t size;
	char *text;

	va_start(arguments, format);
	size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
	va_end(arguments);
	text = allocate(size, 1);
	va_start(arguments, format);
	vsnprintf(text, size, format, arguments);
	va_end(arguments);
	return text;
}
