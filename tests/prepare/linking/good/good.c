/* good.c: a module that needs globals whose names are not unique, and hidden ones. */
#include <callwake/kernel.h>
#include <string.h>

#include "../linking.h"

__attribute__((weak)) int private_function(void);

int module_init(void)
{
	void *(*volatile fill)(void *to, int byte, size_t size) = memset;
	char byte;

	fill(&byte, 7, 1);
	apply = replace() * 10000 + twin() * 1000 + hidden_variable * 100 + hidden_function() * 10 +
		byte;
	return private_function != NULL;
}
