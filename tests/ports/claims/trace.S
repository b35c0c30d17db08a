/* trace.S: this port's own trampolines. */
#if defined(NO_LOAD_CPU)
#elif defined(__aarch64__)
#define CW_LOAD_CPU(reg) adrp reg, boot_cpu; add reg, reg, :lo12:boot_cpu
#elif defined(__loongarch__)
#define CW_LOAD_CPU(reg) la.pcrel reg, boot_cpu
#elif defined(__riscv)
#define CW_LOAD_CPU(reg) lla reg, boot_cpu
#else
#define CW_LOAD_CPU(reg) lea boot_cpu(%rip), reg
#endif

#include <callwake/trampolines.inc>
