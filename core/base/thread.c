/* thread.c: the list of threads, and the names that outlast them. */
#include "base/atomic.h"
#include "base/header.h"
#include "base/system.h"
#include "base/thread.h"
#include "base/wait.h"
#include "format/printf.h"

/* Held with interrupts masked, over code that waits for nothing. */
static struct cw_cpu *list_holder;

/* Under that lock. */
static uint32_t threads_added;
static uint32_t names_written;

struct hold {
	uintptr_t irq;
	bool taken;
};

/* The list is whole at every instant, so an NMI or a crash may read it over the lock's holder. */
static struct hold lock_list(void)
{
	struct hold hold = { cw_irq_save(), false };
	struct cw_cpu *holder = NULL;

	while (cw_system.port && !cw_load(&cw_system.crashed) && holder != cw_this_cpu()) {
		holder = NULL;
		/* [list-locked] Pairs with the release in unlock_list(). */
		hold.taken = cw_swap_if(&list_holder, &holder, cw_this_cpu());
		if (hold.taken)
			break;
		cw_isa_relax();
	}
	return hold;
}

static void unlock_list(struct hold hold)
{
	if (hold.taken) {
		/* [list-unlocked] Pairs with the swap in lock_list(). */
		cw_store_release(&list_holder, NULL);
	}
	cw_irq_restore(hold.irq);
}

static void copy_name(char to[CW_NAME_SIZE], const char *from)
{
	cw_format(to, CW_NAME_SIZE, "%s", from);
}

/* Takes the place of the thread that began longest ago, of those that have ended. */
static bool remember(struct cw_thread *thread, void *unused)
{
	struct cw_header *header = cw_system.header;

	(void)unused;
	for (size_t i = 0; header && !thread->remembered && i < header->is.name_count; i++) {
		struct cw_thread_name *entry =
			&cw_header_names(header)[names_written++ % header->is.name_count];

		if (!entry->is_alive)
			thread->remembered = entry;
	}
	if (thread->remembered) {
		thread->remembered->id = thread->id;
		thread->remembered->is_alive = true;
		copy_name(thread->remembered->name, thread->name);
	}
	return false;
}

void cw_threads_remember_all(void)
{
	cw_threads_any(remember, NULL);
}

void cw_thread_add(struct cw_thread *thread, const char *name, struct cw_frame *frames,
		   size_t count)
{
	struct hold hold;

	/* No stack pointer is 0, so a return that finds the stack empty leaves the fast path. */
	for (size_t i = 0; i < count; i++)
		frames[i].sp = 0;
	*thread = (struct cw_thread){ .top = frames, .last = &frames[count - 1], .bottom = frames };
	copy_name(thread->name, name);

	hold = lock_list();
	thread->id = threads_added++ % CW_THREAD_ID_MASK + 1;
	thread->next = cw_system.threads;
	/* [thread-listed] The thread before its link; pairs with the acquire in cw_threads_any().
	 */
	cw_store_release(&cw_system.threads, thread);
	remember(thread, NULL);
	unlock_list(hold);
}

void cw_thread_rename(struct cw_thread *thread, const char *name)
{
	struct hold hold = lock_list();

	copy_name(thread->name, name);
	remember(thread, NULL);
	unlock_list(hold);
}

void cw_thread_remove(struct cw_thread *thread)
{
	struct hold hold = lock_list();

	remember(thread, NULL);
	if (thread->remembered)
		thread->remembered->is_alive = false;
	for (struct cw_thread **link = &cw_system.threads; *link; link = &(*link)->next) {
		if (*link == thread) {
			cw_store(link, thread->next);
			break;
		}
	}
	unlock_list(hold);
}

bool cw_threads_any(cw_thread_visitor *visit, void *context)
{
	struct hold hold = lock_list();
	/* [thread-found] For a crash, which has no lock; pairs with the release in cw_thread_add().
	 */
	struct cw_thread *thread = cw_load_acquire(&cw_system.threads);

	while (thread && !visit(thread, context))
		thread = cw_load(&thread->next);
	unlock_list(hold);
	return thread != NULL;
}

static bool has_id(struct cw_thread *thread, void *context)
{
	struct cw_thread_name *wanted = context;

	if (thread->id == wanted->id)
		copy_name(wanted->name, thread->name);
	return thread->id == wanted->id;
}

bool cw_thread_name_of(uint32_t id, struct cw_thread_name *found)
{
	struct cw_header *header = cw_system.header;

	found->id = id;
	if (cw_threads_any(has_id, found))
		return true;
	for (size_t i = 0; id && i < header->is.name_count; i++) {
		if (cw_header_names(header)[i].id == id) {
			copy_name(found->name, cw_header_names(header)[i].name);
			return true;
		}
	}
	return false;
}
