/* assert.h: the calling contexts that a checked build verifies. In any other they cost nothing. */
#ifndef CW_BASE_ASSERT_H
#define CW_BASE_ASSERT_H

#include <callwake/base.h>

#ifndef CW_CHECKED
#define CW_CHECKED 0
#endif

#if CW_CHECKED
#define cw_assert(condition, complaint) \
	((condition) ? (void)0 : cw_assert_failed(__func__, complaint))
#else
#define cw_assert(condition, complaint) ((void)0)
#endif

#define cw_assert_locked() cw_assert(cw_lock_is_held(), "needs the command lock")
#define cw_assert_masked() cw_assert(cw_irqs_are_masked(), "needs interrupts masked")

bool cw_irqs_are_masked(void);
bool cw_lock_is_held(void); /* by this thread */

/* From the architecture: whether two results of cw_irq_save() agree about what is masked. */
bool cw_isa_same_irq_state(uintptr_t one, uintptr_t other);

/* Prints the complaint and traps, so that the firmware's own handler shows the callers. */
_Noreturn void cw_assert_failed(const char *function, const char *complaint);

#endif
