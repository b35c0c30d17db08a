/* trace.S: the trampolines, with a clock that moves only when the firmware says so. */
#ifdef __riscv
#define CW_READ_CLOCK(reg) lla reg, counter; ld reg, (reg)
#else
#define CW_READ_CLOCK(reg) adrp reg, counter; ldr reg, [reg, :lo12:counter]
#endif
#include <callwake/trampolines.inc>
