/* subjects.c: functions that share their code, or that have copies. For an image or a module. */
#include <callwake/redirect.h>

#include "check.h"

/* Not SUBJECT, which would keep them apart. */
#define CALLED __attribute__((noinline))

static volatile int status;

CALLED static int uart_ready(void)
{
	return status == 0;
}

CALLED static int flash_ready(void)
{
	return status == 0;
}

SUBJECT int is_idle(void);
int has_no_work(void) __attribute__((alias("is_idle")));

SUBJECT int is_idle(void)
{
	return status != 77;
}

__attribute__((always_inline)) static inline int limit(int value)
{
	return value > 3 ? 3 : value;
}

static int (*volatile limit_by_pointer)(int) = limit;

CALLED static int first_host(void)
{
	return limit(status + 5) + limit(status);
}

CALLED static int second_host(void)
{
	return limit(status + 6) + 1;
}

SUBJECT static int unlimited(int value)
{
	return value;
}

static void note_function(struct cw_hook *hook, struct cw_regs *regs)
{
	hook->data = (void *)cw_regs_function(regs);
}

/* A compiler does not fold a function whose address the program takes. */
static uintptr_t address_of_flash_ready(void)
{
	struct cw_hook hook = { .entry = note_function };

	CHECK_EQUAL(cw_hook_attach(&hook, "flash_ready"), 0);
	CHECK(flash_ready());
	CHECK_EQUAL(cw_hook_detach(&hook), 0);
	return (uintptr_t)hook.data;
}

static void check_refused(int error)
{
	CHECK_EQUAL(error, CW_EUNSUPPORTED);
	printf("refused: %s\n", cw_last_error());
}

static void try_folded(void)
{
	uintptr_t address = address_of_flash_ready();

	check_refused(cw_command("fail flash_ready --return 0"));
	check_refused(cw_command("redirect uart_ready is_idle"));
	check_refused(cw_fail_address(address, 0, 0));
	check_refused(cw_redirect_address(address, (uintptr_t)is_idle));
	COMMAND("graph flash_ready");
	CHECK(uart_ready() && uart_ready() && flash_ready());
	COMMAND("off; show; dump");
}

static void try_alias(void)
{
	COMMAND("fail has_no_work --return 0");
	CHECK_EQUAL(is_idle(), 0);
	CHECK_EQUAL(cw_restore(is_idle), 0);
}

static void try_inlined(void)
{
	COMMAND("fail limit --return 0; redirect limit unlimited");
	CHECK_EQUAL(cw_fail_calls(limit, 0, 0), 0);
	CHECK_EQUAL(cw_redirect(limit, unlimited), 0);
	CHECK(limit_by_pointer(5) == 5 && first_host() == 3 && second_host() == 4);
	CHECK_EQUAL(cw_restore(limit), 0);
}

int module_init(void)
{
	try_folded();
	try_alias();
	try_inlined();
	return 0;
}
