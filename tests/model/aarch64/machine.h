/* machine.h: AArch64's cache instructions, on the model. */
#include "model.h"

static inline void store32(uintptr_t address, uint32_t word)
{
	model_store(address, word, sizeof(word));
}

static inline void dc_cvau(uintptr_t address)
{
	model_clean(address);
}

static inline void ic_ivau(uintptr_t address)
{
	model_invalidate(address);
}

static inline void dsb_ish(void)
{
	model_barrier();
}

static inline void isb(void)
{
	model_resync();
}

static inline void yield(void)
{
}

static inline void io_barrier(void)
{
	model_io_barrier();
}
