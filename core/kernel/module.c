/* module.c: loads and unloads modules, in slots at the top of RAM. */
#include <stdlib.h>
#include <string.h>

#include "internal.h"

static mtx_t modules_lock = { .type = mtx_recursive };

/* Under that lock. */
static struct module {
	bool in_use;
	bool has_exited;
	struct k_module_header header;
} modules[K_MODULE_SLOTS];

static struct k_slot slot_of(const struct module *module)
{
	uintptr_t start = k_machine.ram_end + (size_t)(module - modules) * K_MODULE_SIZE;

	return (struct k_slot){ start, K_TEXT_ALIAS + (start - (uintptr_t)cw_text_start) };
}

static int release_module(struct module *module)
{
	int error = k_remove_when_vacated(module->header.name);

	module->in_use = error != 0;
	return error;
}

static int load_module(const void *file, size_t size)
{
	struct module *module = modules;
	struct k_slot slot;
	int error;

	while (module->in_use) {
		if (++module == modules + K_MODULE_SLOTS)
			return cw_fail(CW_ENOMEM, "at most %u modules can be loaded",
				       K_MODULE_SLOTS);
	}
	slot = slot_of(module);
	error = k_module_link(&slot, file, size, &module->header);
	error = error ?: k_module_add_to_tracer(&slot, &module->header);
	if (error)
		return error;

	module->in_use = true;
	module->has_exited = false;
	if (!module->header.init || !((int (*)(void))(slot.start + module->header.init))())
		return 0;

	module->has_exited = true;
	error = release_module(module);
	return error ?: cw_fail(CW_EINVAL, "module_init() of %s failed", module->header.name);
}

static int unload_module(const char *name)
{
	for (struct module *module = modules; module < modules + K_MODULE_SLOTS; module++) {
		if (!module->in_use || strcmp(module->header.name, name) != 0)
			continue;
		if (!module->has_exited && module->header.exit)
			((void (*)(void))(slot_of(module).start + module->header.exit))();
		module->has_exited = true;
		return release_module(module);
	}
	return cw_fail(CW_ENOMATCH, "no module called %s is loaded", name);
}

static int check_context(void)
{
	if (k_can_block())
		return 0;
	return cw_fail(CW_ECONTEXT, "modules are loaded and unloaded with interrupts enabled");
}

static int lock_modules(void)
{
	int error = check_context();

	if (!error)
		mtx_lock(&modules_lock);
	return error;
}

static int unlock_modules(int result)
{
	mtx_unlock(&modules_lock);
	return result;
}

int k_module_load(const void *file, size_t size)
{
	return lock_modules() ?: unlock_modules(load_module(file, size));
}

int k_module_unload(const char *name)
{
	return lock_modules() ?: unlock_modules(unload_module(name));
}

int k_module_receive(void)
{
	uint8_t *file;
	size_t size;
	int error = check_context();

	if (error)
		return error;
	file = malloc(K_MODULE_SIZE);
	error = k_receive_file(file, file ? K_MODULE_SIZE : 0, &size);
	if (!file)
		return cw_fail(CW_ENOMEM, "no memory to receive a module");
	error = error ?: k_module_load(file, size);
	free(file);
	return error;
}
