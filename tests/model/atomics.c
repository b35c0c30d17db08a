/* atomics.c: what -fsanitize=thread calls. Each atomic access is a step. */
#include "model.h"

#pragma GCC diagnostic ignored "-Wmissing-prototypes"

#define CALLER __builtin_return_address(0)

/* clang-format off */
#define UPDATE(bits, name, result)                                                           \
	uint##bits##_t __tsan_atomic##bits##_##name(uint##bits##_t *word,                    \
			uint##bits##_t value, int order)                                     \
	{                                                                                    \
		uint##bits##_t old;                                                          \
									                     \
		step();                                                                      \
		old = *word;                                                                 \
		memory_update((struct access){ word, bits / 8, CALLER }, (result), order);   \
		return old;                                                                  \
	}

#define ATOMICS(bits)                                                                        \
	UPDATE(bits, exchange, value)                                                        \
	UPDATE(bits, fetch_add, (uint##bits##_t)(old + value))                               \
	UPDATE(bits, fetch_and, old & value)                                                 \
	UPDATE(bits, fetch_or, old | value)                                                  \
									                     \
	uint##bits##_t __tsan_atomic##bits##_load(uint##bits##_t *word, int order)           \
	{                                                                                    \
		step();                                                                      \
		return memory_load((struct access){ word, bits / 8, CALLER }, order);        \
	}                                                                                    \
									                     \
	void __tsan_atomic##bits##_store(uint##bits##_t *word, uint##bits##_t value,         \
			int order)                                                           \
	{                                                                                    \
		step();                                                                      \
		if ((uintptr_t)word - ALIAS < TEXT_SIZE)                                     \
			word = writable_text((uintptr_t)word);                               \
		if (word)                                                                    \
			memory_store((struct access){ word, bits / 8, CALLER }, value,       \
				     order);                                                 \
	}                                                                                    \
									                     \
	bool __tsan_atomic##bits##_compare_exchange_strong(uint##bits##_t *word,             \
			uint##bits##_t *expected, uint##bits##_t value, int order,           \
			int order_of_failure)                                                \
	{                                                                                    \
		struct access access = { word, bits / 8, CALLER };                           \
									                     \
		step();                                                                      \
		if (*word != *expected) {                                                    \
			*expected = memory_load_newest(access, order_of_failure);            \
			return false;                                                        \
		}                                                                            \
		memory_update(access, value, order);                                         \
		return true;                                                                 \
	}

/* A volatile read is cw_peek(), or of the text. Neither promises any order. */
#define PLAIN(size)                                                                          \
	void __tsan_read##size(void *at)                                                     \
	{                                                                                    \
		races_check((struct access){ at, size, CALLER }, PLAIN_READ);                \
	}                                                                                    \
									                     \
	void __tsan_write##size(void *at)                                                    \
	{                                                                                    \
		races_expect_write((struct access){ at, size, CALLER });                     \
	}                                                                                    \
									                     \
	void __tsan_volatile_write##size(void *at) __attribute__((alias("__tsan_write" #size))); \
									                     \
	void __tsan_volatile_read##size(void *at)                                            \
	{                                                                                    \
		(void)at;                                                                    \
	}

ATOMICS(8)
ATOMICS(32)
ATOMICS(64)

PLAIN(1)
PLAIN(2)
PLAIN(4)
PLAIN(8)
PLAIN(16)
/* clang-format on */

void __tsan_read_range(void *at, size_t size)
{
	races_check((struct access){ at, size, CALLER }, PLAIN_READ);
}

/* The library copies and clears bytewise, so even a value that stays can be seen torn. */
void __tsan_write_range(void *at, size_t size)
{
	races_check((struct access){ at, size, CALLER }, PLAIN_WRITE);
}

void __tsan_atomic_thread_fence(int order)
{
	if (order != __ATOMIC_RELAXED)
		memory_fence();
}

void __tsan_atomic_signal_fence(int order)
{
	(void)order;
}

void __tsan_init(void)
{
}
