/* machine.h: LoongArch's barriers, on the model. */
#include "model.h"

static inline void store32(uintptr_t address, uint32_t word)
{
	model_store(address, word, sizeof(word));
}

static inline void dbar(void)
{
	model_barrier();
}

static inline void ibar(void)
{
	model_resync();
}

static inline void io_barrier(void)
{
	model_io_barrier();
}
