/*
 * atomic.h: every access to a word that another CPU or an NMI may touch goes through one of these.
 *
 * The comment before each barrier starts with a name in brackets. The model in tests/model finds
 * the barrier by that name, and shows what goes wrong without it.
 */
#ifndef CW_BASE_ATOMIC_H
#define CW_BASE_ATOMIC_H

#include <callwake/base.h>

/* 0 is for one CPU without NMIs, whose memory or ISA has no atomic updates. */
#ifndef CW_ATOMICS
#define CW_ATOMICS 1
#endif

/* From <callwake/trampolines.inc>. */
uintptr_t cw_irq_save(void);
void cw_irq_restore(uintptr_t state);

#define cw_load(pointer)	 __atomic_load_n(pointer, __ATOMIC_RELAXED)
#define cw_store(pointer, value) __atomic_store_n(pointer, value, __ATOMIC_RELAXED)
#define cw_load_acquire(pointer) __atomic_load_n(pointer, __ATOMIC_ACQUIRE)
#define cw_fence()		 __atomic_thread_fence(__ATOMIC_SEQ_CST)

/* Reads a word that its owner may be changing with plain stores. The result can be out of date. */
#define cw_peek(pointer) (*(const volatile __typeof__(*(pointer)) *)(pointer))

/* Orders this CPU's accesses as its own interrupts see them. */
#define cw_compiler_fence() __atomic_signal_fence(__ATOMIC_SEQ_CST)

#if CW_ATOMICS

#define cw_store_release(pointer, value) __atomic_store_n(pointer, value, __ATOMIC_RELEASE)

/*
 * Each of these acquires and releases. That is less than a full barrier: on aarch64, a later load
 * of another word can still pass the store. Only cw_fence() prevents that.
 * All but the last yield the old value.
 */
#define cw_add(pointer, value)	     __atomic_fetch_add(pointer, value, __ATOMIC_ACQ_REL)
#define cw_set_bits(pointer, bits)   __atomic_fetch_or(pointer, bits, __ATOMIC_ACQ_REL)
#define cw_clear_bits(pointer, bits) __atomic_fetch_and(pointer, ~(bits), __ATOMIC_ACQ_REL)
#define cw_exchange(pointer, value)  __atomic_exchange_n(pointer, value, __ATOMIC_ACQ_REL)
#define cw_swap_if(pointer, expected, value)                                           \
	__atomic_compare_exchange_n(pointer, expected, value, false, __ATOMIC_ACQ_REL, \
				    __ATOMIC_ACQUIRE)

#else

/* `next` may use `old_`. */
#define cw_update(pointer, next)                          \
	__extension__({                                   \
		uintptr_t irq_ = cw_irq_save();           \
		__typeof__(*(pointer)) old_ = *(pointer); \
		*(pointer) = (next);                      \
		cw_irq_restore(irq_);                     \
		old_;                                     \
	})

#define cw_store_release(pointer, value) (cw_compiler_fence(), (void)(*(pointer) = (value)))
#define cw_add(pointer, value)		 cw_update(pointer, old_ + (value))
#define cw_set_bits(pointer, bits)	 cw_update(pointer, old_ | (bits))
#define cw_clear_bits(pointer, bits)	 cw_update(pointer, old_ & ~(bits))
#define cw_exchange(pointer, value)	 cw_update(pointer, value)
#define cw_swap_if(pointer, expected, value)                                        \
	__extension__({                                                             \
		__typeof__(*(pointer)) wanted_ = *(expected);                       \
		*(expected) = cw_update(pointer, old_ == wanted_ ? (value) : old_); \
		*(expected) == wanted_;                                             \
	})

/* GCC makes even a plain atomic store a swap on some architectures. */
#undef cw_store
#define cw_store(pointer, value) ((void)(*(volatile __typeof__(*(pointer)) *)(pointer) = (value)))

#endif
#endif
