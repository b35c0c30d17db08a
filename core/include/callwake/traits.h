/* traits.h: what the trampolines tell cw_start() of themselves, through cw_trampoline_traits(). */
#ifndef CALLWAKE_TRAITS_H
#define CALLWAKE_TRAITS_H

#define CW_TRAIT_STOCK	       1 /* they are the copy in libcallwake.a */
#define CW_TRAIT_ONE_CPU       2 /* CW_LOAD_CPU is the default */
#define CW_TRAIT_MASKS_NOTHING 4 /* CW_IRQ_SAVE is for a mode that no interrupt can reach */
#define CW_TRAIT_READS_COUNTER 8 /* the clock is port.counter */

#endif
