/* modules.c: takes the input for a module: links, traces and removes it, but never runs it. */
#include <sys/mman.h>

#include <callwake.h>

#include "fuzz.h"
#include "module.h"
#include "process.h"

#define BUFFER_SIZE 4096
#define PLACE	    0x30000000 /* above the program, and near enough */

static struct k_slot slot = { PLACE, PLACE };

static int no_threads(uintptr_t start, size_t size)
{
	(void)start;
	(void)size;
	return 0;
}

int LLVMFuzzerInitialize(int *count, char ***arguments)
{
	(void)count;
	(void)arguments;
	MUST(mmap((void *)PLACE, K_MODULE_SIZE, PROT_READ | PROT_WRITE,
		  MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0) != MAP_FAILED);
	process_start(BUFFER_SIZE);
	return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size)
{
	struct k_module_header header;

	if (k_module_link(&slot, input, size, &header) || k_module_add_to_tracer(&slot, &header))
		return 0;
	process_command("list; graph *; dump; off");
	MUST(!cw_module_remove(header.name, no_threads));
	process_command("clear");
	MUST(outer(1) == 6);
	return 0;
}
