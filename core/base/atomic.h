/*
 * atomic.h: every access to a word that another CPU or an NMI may touch goes through one of these.
 *
 * The comment before each barrier starts with a name in brackets. The model in tests/model finds
 * the barrier by that name, and shows what goes wrong without it.
 */
#ifndef CW_BASE_ATOMIC_H
#define CW_BASE_ATOMIC_H

#include <callwake/base.h>

/* From <callwake/trampolines.inc>. */
uintptr_t cw_irq_save(void);
void cw_irq_restore(uintptr_t state);

/* Lock-free recorders also run where a mask keeps nobody out; see record/lock_free.c. */
#if CW_LOCK_FREE
bool cw_can_mask(void);
#else
#define cw_can_mask() true
#endif

/* Reads a word that its owner may be changing with plain stores. The result can be out of date. */
#define cw_peek(pointer) (*(const volatile __typeof__(*(pointer)) *)(pointer))

/* Orders this CPU's accesses as its own interrupts see them. */
#define cw_compiler_fence() __atomic_signal_fence(__ATOMIC_SEQ_CST)

/*
 * What the CPU cannot do in one instruction is done between these two: any update without
 * CW_ATOMICS, and any access to 64 bits on a 32-bit CPU. They mask interrupts, and also take a
 * lock if there can be other CPUs.
 */
#if CW_ATOMICS && CW_SMP
uintptr_t cw_exclusive_begin(void);
void cw_exclusive_end(uintptr_t state);
#else
#define cw_exclusive_begin cw_irq_save
#define cw_exclusive_end   cw_irq_restore
#endif

/*
 * Runs `statement`, which may use `old_`, and yields the value from before. That is an assignment's
 * value, so that clang lets a caller ignore it.
 */
#define cw_exclusively(pointer, statement)               \
	__extension__({                                  \
		uintptr_t state_ = cw_exclusive_begin(); \
		__auto_type old_ = *(pointer);           \
		statement;                               \
		cw_exclusive_end(state_);                \
		old_ = old_;                             \
	})

#if UINTPTR_MAX > UINT32_MAX
#define cw_if_narrow(pointer, narrow, wide) (narrow)
#else
#define cw_if_narrow(pointer, narrow, wide) \
	__builtin_choose_expr(sizeof(*(pointer)) <= sizeof(uintptr_t), narrow, wide)
#endif

#if CW_ATOMICS
#define cw_fence()			   __atomic_thread_fence(__ATOMIC_SEQ_CST)
#define cw_load_word(pointer, order)	   __atomic_load_n(pointer, order)
#define cw_store_word(pointer, new, order) __atomic_store_n(pointer, new, order)
#define cw_update(pointer, atomic, other)  cw_if_narrow(pointer, atomic, other)
#else
#define cw_fence()			  cw_compiler_fence()
#define cw_update(pointer, atomic, other) (other)

/* Volatile, since GCC makes even a relaxed atomic store a swap on some architectures. */
#define cw_load_word(pointer, order)                    \
	__extension__({                                 \
		__auto_type loaded_ = cw_peek(pointer); \
		__atomic_signal_fence(order);           \
		loaded_;                                \
	})
#define cw_store_word(pointer, new, order) \
	(__atomic_signal_fence(order),     \
	 (void)(*(volatile __typeof__(*(pointer)) *)(pointer) = (new)))
#endif

#define cw_load_in(order, pointer) \
	cw_if_narrow(pointer, cw_load_word(pointer, order), cw_exclusively(pointer, (void)0))
#define cw_store_in(order, pointer, new)                          \
	cw_if_narrow(pointer, cw_store_word(pointer, new, order), \
		     (void)cw_exclusively(pointer, *(pointer) = (new)))

#define cw_load(pointer)	       cw_load_in(__ATOMIC_RELAXED, pointer)
#define cw_load_acquire(pointer)       cw_load_in(__ATOMIC_ACQUIRE, pointer)
#define cw_store(pointer, new)	       cw_store_in(__ATOMIC_RELAXED, pointer, new)
#define cw_store_release(pointer, new) cw_store_in(__ATOMIC_RELEASE, pointer, new)

/*
 * Each of these acquires and releases. That is less than a full barrier: on aarch64, a later load
 * of another word can still pass the store. Only cw_fence() prevents that.
 * All but the last yield the old value.
 */
#define cw_add(pointer, value)                                                   \
	cw_update(pointer, __atomic_fetch_add(pointer, value, __ATOMIC_ACQ_REL), \
		  cw_exclusively(pointer, *(pointer) += (value)))
#define cw_set_bits(pointer, bits)                                             \
	cw_update(pointer, __atomic_fetch_or(pointer, bits, __ATOMIC_ACQ_REL), \
		  cw_exclusively(pointer, *(pointer) |= (bits)))
#define cw_clear_bits(pointer, bits)                                               \
	cw_update(pointer, __atomic_fetch_and(pointer, ~(bits), __ATOMIC_ACQ_REL), \
		  cw_exclusively(pointer, *(pointer) &= ~(bits)))
#define cw_exchange(pointer, new)                                               \
	cw_update(pointer, __atomic_exchange_n(pointer, new, __ATOMIC_ACQ_REL), \
		  cw_exclusively(pointer, *(pointer) = (new)))
#define cw_swap_if(pointer, expected, new)                                                     \
	cw_update(pointer,                                                                     \
		  __atomic_compare_exchange_n(pointer, expected, new, false, __ATOMIC_ACQ_REL, \
					      __ATOMIC_ACQUIRE),                               \
		  cw_swap_exclusively(pointer, expected, new))
#define cw_swap_exclusively(pointer, expected, new)                                              \
	__extension__({                                                                          \
		__typeof__(*(pointer)) wanted_ = *(expected);                                    \
		*(expected) = cw_exclusively(pointer, if (old_ == wanted_) * (pointer) = (new)); \
		*(expected) == wanted_;                                                          \
	})

/* For a caller that has interrupts masked, so that only another CPU or an NMI can interfere. */
#if CW_ATOMICS
#define cw_add_masked	   cw_add
#define cw_exchange_masked cw_exchange
#else
#define cw_add_masked(pointer, value) \
	(cw_store_word(pointer, *(pointer) + (value), __ATOMIC_RELEASE))
#define cw_exchange_masked(pointer, new)                  \
	__extension__({                                   \
		__typeof__(*(pointer)) old_ = *(pointer); \
		*(pointer) = (new);                       \
		old_;                                     \
	})
#endif

#endif
