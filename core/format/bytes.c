/* bytes.c: the library's own memset() and memcpy(). Volatile, or each would call itself. */
#include <stddef.h>

void *cw_memset(void *to, int byte, size_t size);
void *cw_memcpy(void *to, const void *from, size_t size);

void *cw_memset(void *to, int byte, size_t size)
{
	for (size_t i = 0; i < size; i++)
		((volatile char *)to)[i] = (char)byte;
	return to;
}

void *cw_memcpy(void *to, const void *from, size_t size)
{
	for (size_t i = 0; i < size; i++)
		((volatile char *)to)[i] = ((const char *)from)[i];
	return to;
}
