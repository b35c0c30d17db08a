/* stacks.h: prints the hooked calls that each CPU and thread has open. */
#ifndef VIEW_STACKS_H
#define VIEW_STACKS_H

#include "capture/dump.h"

void print_stacks(const struct dump *dump);

#endif
