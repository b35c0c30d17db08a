/* sync.c: C11 mutexes, condition variables and call_once(), over k_wait(). */
#include "internal.h"

enum {
	MUTEX_FREE,
	MUTEX_HELD,
	MUTEX_CONTENDED,
};

enum {
	ONCE_NEW,
	ONCE_RUNNING,
	ONCE_DONE,
};

int mtx_init(mtx_t *mutex, int type)
{
	*mutex = (mtx_t){ .type = type };
	return type & ~(mtx_recursive | mtx_timed) ? thrd_error : thrd_success;
}

void mtx_destroy(mtx_t *mutex)
{
	(void)mutex;
}

/* A deadline of 0 does not wait at all. */
static int lock_mutex_until(mtx_t *mutex, uint64_t deadline)
{
	thrd_t self = thrd_current();
	uint32_t state = MUTEX_FREE;

	if ((mutex->type & mtx_recursive) &&
	    __atomic_load_n(&mutex->owner, __ATOMIC_RELAXED) == self) {
		mutex->depth++;
		return thrd_success;
	}

	/* Both acquires pair with the release in mtx_unlock(). */
	if (!__atomic_compare_exchange_n(&mutex->state, &state, MUTEX_HELD, false, __ATOMIC_ACQUIRE,
					 __ATOMIC_RELAXED)) {
		if (!deadline)
			return thrd_timedout;
		while (__atomic_exchange_n(&mutex->state, MUTEX_CONTENDED, __ATOMIC_ACQUIRE)) {
			if (!k_wait(&mutex->state, MUTEX_CONTENDED, deadline, "mutex"))
				return thrd_timedout;
		}
	}
	__atomic_store_n(&mutex->owner, self, __ATOMIC_RELAXED);
	mutex->depth = 1;
	return thrd_success;
}

int mtx_lock(mtx_t *mutex)
{
	return lock_mutex_until(mutex, K_FOREVER);
}

int mtx_timedlock(mtx_t *mutex, const struct timespec *until)
{
	return lock_mutex_until(mutex, k_ticks_of(until));
}

int mtx_trylock(mtx_t *mutex)
{
	return lock_mutex_until(mutex, 0) == thrd_success ? thrd_success : thrd_busy;
}

int mtx_unlock(mtx_t *mutex)
{
	if (__atomic_load_n(&mutex->owner, __ATOMIC_RELAXED) != thrd_current())
		return thrd_error;
	if (--mutex->depth)
		return thrd_success;

	__atomic_store_n(&mutex->owner, NULL, __ATOMIC_RELAXED);
	/* Pairs with the acquires in lock_mutex_until(). */
	if (__atomic_exchange_n(&mutex->state, MUTEX_FREE, __ATOMIC_RELEASE) == MUTEX_CONTENDED)
		k_wake(&mutex->state, 1);
	return thrd_success;
}

int cnd_init(cnd_t *condition)
{
	condition->signals = 0;
	return thrd_success;
}

void cnd_destroy(cnd_t *condition)
{
	(void)condition;
}

static int signal_waiters(cnd_t *condition, unsigned at_most)
{
	__atomic_fetch_add(&condition->signals, 1, __ATOMIC_RELAXED);
	k_wake(&condition->signals, at_most);
	return thrd_success;
}

int cnd_signal(cnd_t *condition)
{
	return signal_waiters(condition, 1);
}

int cnd_broadcast(cnd_t *condition)
{
	return signal_waiters(condition, K_MAX_THREADS);
}

static int wait_for_signal(cnd_t *condition, mtx_t *mutex, uint64_t deadline)
{
	uint32_t signals = __atomic_load_n(&condition->signals, __ATOMIC_RELAXED);
	bool in_time;

	if (mtx_unlock(mutex) != thrd_success)
		return thrd_error;
	in_time = k_wait(&condition->signals, signals, deadline, "condition");
	mtx_lock(mutex);
	return in_time ? thrd_success : thrd_timedout;
}

int cnd_wait(cnd_t *condition, mtx_t *mutex)
{
	return wait_for_signal(condition, mutex, K_FOREVER);
}

int cnd_timedwait(cnd_t *condition, mtx_t *mutex, const struct timespec *until)
{
	return wait_for_signal(condition, mutex, k_ticks_of(until));
}

void call_once(once_flag *flag, void (*function)(void))
{
	uint32_t state = ONCE_NEW;

	if (__atomic_compare_exchange_n(&flag->state, &state, ONCE_RUNNING, false, __ATOMIC_RELAXED,
					__ATOMIC_RELAXED)) {
		function();
		/* Pairs with the acquire below. */
		__atomic_store_n(&flag->state, ONCE_DONE, __ATOMIC_RELEASE);
		k_wake(&flag->state, K_MAX_THREADS);
	}
	while (__atomic_load_n(&flag->state, __ATOMIC_ACQUIRE) != ONCE_DONE)
		k_wait(&flag->state, ONCE_RUNNING, K_FOREVER, "once");
}
