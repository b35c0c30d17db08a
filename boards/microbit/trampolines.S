/* trampolines.S: an nRF51's timer can be read only after it has been told to capture its count. */
#include "board.h"

#define CW_LATCH_COUNTER(a, b) ldr a, =BOARD_TIMER_CAPTURE; movs b, 1; str b, [a]

#include <callwake/trampolines.inc>
