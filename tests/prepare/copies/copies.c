/* copies.c: runs the module's code as a part of the image. */
#include <callwake/kernel.h>

int main(void)
{
	return module_init();
}
