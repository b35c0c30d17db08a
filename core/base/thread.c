/* thread.c: the list of threads, and the names that outlast them. */
#include "base/atomic.h"
#include "base/error.h"
#include "base/header.h"
#include "base/overhead.h"
#include "base/spinlock.h"
#include "base/system.h"
#include "base/thread.h"
#include "format/printf.h"

static struct cw_spinlock list_lock;

/* Under that lock. */
static uint32_t threads_added;
static uint32_t names_written;

void cw_copy_name(char to[CW_NAME_SIZE], const char *from)
{
	for (size_t i = 0; i < CW_NAME_SIZE; i++) {
		char c = i < CW_NAME_SIZE - 1 ? *from : '\0';

		from += c != '\0';
		to[i] = c && cw_is_control(c) ? '?' : c;
	}
}

/* Copies a thread's name into the header, over that of the oldest thread that has ended. */
static bool remember(struct cw_thread *thread, void *unused)
{
	struct cw_header *header = cw_system.header;

	(void)unused;
	if (!CW_NAMES || !header)
		return false;
	for (size_t i = 0; !thread->remembered && i < header->is.name_count; i++) {
		struct cw_thread_name *entry =
			&cw_header_names(header)[names_written++ % header->is.name_count];

		if (!entry->is_alive)
			thread->remembered = entry;
	}
	if (thread->remembered) {
		thread->remembered->id = thread->id;
		thread->remembered->is_alive = true;
		cw_copy_name(thread->remembered->name, thread->name);
	}
	return false;
}

void cw_threads_start(uint32_t first_id)
{
	if (threads_added < first_id)
		threads_added = first_id - 1;
	cw_threads_any(remember, NULL);
}

void cw_thread_add(struct cw_thread *thread, const char *name, struct cw_frame *frames,
		   size_t count)
{
	uintptr_t irq;

	/* No stack pointer is 0, so a return that finds the stack empty leaves the fast path. */
	for (size_t i = 0; i < count; i++)
		frames[i].sp = 0;
	/* See base/real_stack.h. */
	if (CW_MAXSTACK)
		frames[0] = (struct cw_frame){ .data = UINTPTR_MAX };
	*thread = (struct cw_thread){ .top = frames, .last = &frames[count - 1], .bottom = frames };
#if CW_REAPING
	thread->capacity = (uint32_t)(count - 1);
	thread->last = frames + count / 2;
#endif
	if (CW_CONSOLE)
		cw_overhead_init(thread);
	cw_copy_name(thread->name, name);

	irq = cw_spin_lock(&list_lock);
	threads_added = threads_added < CW_THREAD_ID_MASK ? threads_added + 1 : 1;
	thread->id = threads_added;
	thread->next = cw_system.threads;
	/* [thread-listed] The thread before its link; pairs with cw_threads_any(). */
	cw_store_release(&cw_system.threads, thread);
	remember(thread, NULL);
	cw_spin_unlock(&list_lock, irq);
}

void cw_thread_set_name(struct cw_thread *thread, const char *name)
{
	uintptr_t irq = cw_spin_lock(&list_lock);

	cw_copy_name(thread->name, name);
	remember(thread, NULL);
	cw_spin_unlock(&list_lock, irq);
}

static bool is_taken(uint32_t id, const struct cw_thread *except)
{
	const struct cw_thread *other = cw_system.threads;

	while (other && (other == except || other->id != id))
		other = other->next;
	return other;
}

/* A trace has one name for each id, which is that of its latest thread. */
static void forget_name_of(uint32_t id)
{
	struct cw_header *header = cw_system.header;

	for (size_t i = 0; header && i < header->is.name_count; i++) {
		if (cw_header_names(header)[i].id == id)
			cw_header_names(header)[i].id = 0;
	}
}

int cw_thread_set_id(struct cw_thread *thread, uint32_t id)
{
	bool is_free;
	uintptr_t irq;

	if (!id || id > CW_THREAD_ID_MASK)
		return cw_fail(CW_EINVAL, "a thread's id is from 1 to %u", CW_THREAD_ID_MASK);
	irq = cw_spin_lock(&list_lock);
	is_free = !is_taken(id, thread);
	if (is_free) {
		forget_name_of(id);
		thread->id = id;
		remember(thread, NULL);
	}
	cw_spin_unlock(&list_lock, irq);
	if (!is_free)
		return cw_fail(CW_EBUSY, "another thread has id %u; see port.first_thread_id",
			       (unsigned)id);
	return 0;
}

void cw_thread_remove(struct cw_thread *thread)
{
	uintptr_t irq = cw_spin_lock(&list_lock);

	remember(thread, NULL);
	if (thread->remembered)
		thread->remembered->is_alive = false;
	for (struct cw_thread **link = &cw_system.threads; *link; link = &(*link)->next) {
		if (*link == thread) {
			cw_store(link, thread->next);
			break;
		}
	}
	cw_spin_unlock(&list_lock, irq);
}

bool cw_threads_any(cw_thread_visitor *visit, void *context)
{
	uintptr_t irq = cw_spin_lock(&list_lock);
	/* [thread-found] For a crash, which has no lock; pairs with cw_thread_add(). */
	struct cw_thread *thread = cw_load_acquire(&cw_system.threads);

	while (thread && !visit(thread, context))
		thread = cw_load(&thread->next);
	cw_spin_unlock(&list_lock, irq);
	return thread != NULL;
}

static bool has_id(struct cw_thread *thread, void *context)
{
	struct cw_thread_name *wanted = context;

	if (thread->id == wanted->id)
		cw_copy_name(wanted->name, thread->name);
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
			cw_copy_name(found->name, cw_header_names(header)[i].name);
			return true;
		}
	}
	return false;
}
