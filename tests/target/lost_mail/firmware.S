/* firmware.S: each LoongArch CPU throws its first start-up mail away, as late firmware does. */
#include "platform.h"

	.text
K_FUNCTION(__wrap_k_arch_secondary_entry)
	csrrd	$t0, CSR_CPUID
	andi	$t0, $t0, CPUID_CORE
	la.pcrel $t1, mail_lost
	ldx.b	$t2, $t1, $t0
	beqz	$t2, 1f
	b	__real_k_arch_secondary_entry

1:	li.w	$t2, 1
	stx.b	$t2, $t1, $t0
	li.w	$t0, -1
	li.w	$t1, IOCSR_IPI_CLEAR
	iocsrwr.w $t0, $t1
	b	k_arch_await_mail
K_END(__wrap_k_arch_secondary_entry)

	.data
	.globl	mail_lost
mail_lost:
	.zero	BOARD_MAX_CPUS
