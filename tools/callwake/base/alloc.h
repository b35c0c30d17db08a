/* alloc.h: memory that is never refused. New code uses GLib and base/array.h instead. */
#ifndef BASE_ALLOC
#define BASE_ALLOC

#include <stdlib.h>

#include <callwake/base.h>

/* These die when memory runs out. New memory is zeroed. */
void *allocate(size_t count, size_t size);
void *make_room(void *array, size_t count, size_t size); /* for one more than `count` */
char *copy_text(const char *text, size_t length);
char *format_text(const char *format, ...) CW_PRINTF(1);

/* Adds a zeroed element to an array that only ever grew this way, and yields its address. */
#define APPEND(array, count) \
	((array) = make_room(array, count, sizeof(*(array))), &(array)[(count)++])

/* Grows such an array until it has that element. */
#define ELEMENT(array, count, index)                \
	({                                          \
		while ((count) <= (index))          \
			(void)APPEND(array, count); \
		&(array)[index];                    \
	})

/* qsort(), for an array that may be NULL while it is empty. */
#define SORT(array, count, compare) \
	((count) ? qsort(array, count, sizeof(*(array)), compare) : (void)0)

#endif
