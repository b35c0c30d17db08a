/* conventions.c: calls of every convention give the right result, whatever is watching. */
#include "check.h"
#include "subjects/subjects.h"

CW_NOTRACE static void at_entry(struct cw_hook *hook, struct cw_regs *regs)
{
	use_fp_at_entry(hook, regs);
	change_vector_registers();
}

CW_NOTRACE static void at_return(struct cw_hook *hook, struct cw_return *call)
{
	use_fp_at_return(hook, call);
	change_vector_registers();
}

void expect(const char *subject, long result, long wanted)
{
	if (result != wanted)
		k_panic("%s gave %ld, not %ld", subject, result, wanted);
}

int main(void)
{
	static atomic_long calls;
	struct cw_hook hook = { .entry = at_entry, .returned = at_return, .data = &calls };

	call_subjects();
	COMMAND("function subject_*");
	call_subjects();
	COMMAND("graph subject_* --args 2 --ret");
	call_subjects();
	COMMAND("off");
	CHECK_EQUAL(cw_hook_attach(&hook, "subject_*"), 0);
	call_subjects();
	CHECK_EQUAL(cw_hook_detach(&hook), 0);
	COMMAND("clear; graph subject_* --args 2");
	call_subjects();
	COMMAND("off; dump");
	return 0;
}
