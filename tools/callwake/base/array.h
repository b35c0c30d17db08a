/* array.h: shorthands for arrays, and for GLib's GArray with elements that start zeroed. */
#ifndef BASE_ARRAY
#define BASE_ARRAY

#include <glib.h>
#include <stdint.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

#define array_new(type) g_array_new(FALSE, TRUE, sizeof(type))

static inline void *array_reach(GArray *array, size_t index, size_t element_size)
{
	if (index >= array->len)
		g_array_set_size(array, (guint)index + 1);
	return array->data + index * element_size;
}

/* The address of an element. The array grows to hold it, which may move all the others. */
#define array_at(array, type, index) ((type *)array_reach(array, index, sizeof(type)))
#define array_add(array, type)	     array_at(array, type, (array)->len)

#define array_for_each(type, item, array)        \
	for (type *item = (type *)(array)->data; \
	     item && item < (type *)(array)->data + (array)->len; item++)

static inline int compare_numbers(uint64_t a, uint64_t b)
{
	return (a > b) - (a < b);
}

#endif
