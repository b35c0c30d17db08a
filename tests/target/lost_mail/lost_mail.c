/* lost_mail.c: every CPU comes up, although firmware.S lost its first mail. */
#include "check.h"

extern const bool mail_lost[];

int main(void)
{
	for (unsigned cpu = 1; cpu < k_cpu_count(); cpu++) {
		run_on(cpu);
		CHECK(mail_lost[k_cpu_index()]);
	}
	printf("last CPU: %u\n", k_cpu_index());
	return 0;
}
