/* switch.c: names the keys from another file, which a compiler does through the GOT. */
#include "moved.h"

int switch_over(void (*target)(void))
{
	return cw_key_set(&verbose, true) ?: cw_static_call_set(add, target);
}
