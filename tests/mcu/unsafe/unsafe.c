/* unsafe.c: functions whose return address, or ip, is not theirs to give. It is never run. */
int from_outside(int value);
void PendSV_Handler(void);

static volatile int sink;

__attribute__((naked)) void PendSV_Handler(void)
{
	__asm__("tst lr, #4; ite eq; mrseq r0, msp; mrsne r0, psp; bx lr");
}

__attribute__((cmse_nonsecure_entry)) int from_outside(int value)
{
	return value + sink;
}

int main(void)
{
	int sum = sink;

#ifndef __clang__
	__attribute__((noinline)) void inner(void)
	{
		sum += sink;
	}

	inner();
	inner();
#endif
	return from_outside(sum);
}
