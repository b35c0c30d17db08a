/* machine.h: RISC-V's fences, on the model. */
#include "model.h"

static inline void store16(uintptr_t address, uint16_t half)
{
	model_store(address, half, sizeof(half));
}

static inline void store32(uintptr_t address, uint32_t word)
{
	model_store(address, word, sizeof(word));
}

static inline void fence(void)
{
	model_barrier();
}

static inline void fence_i(void)
{
	model_resync();
}

static inline void pause_hint(void)
{
}

static inline void io_barrier(void)
{
	model_io_barrier();
}
