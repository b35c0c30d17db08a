/* bad.c: a module that needs a function which is static in the image. */
#include <callwake/kernel.h>

int private_function(void);

int module_init(void)
{
	return private_function() != 5;
}
