/* cleanup.c: undoes what must not outlive the tool, however it ends. */
#include <signal.h>
#include <stdlib.h>

#include "base/array.h"
#include "base/cleanup.h"

static void (*cleaners[4])(void);

static void clean_up(void)
{
	for (size_t i = 0; i < COUNT(cleaners) && cleaners[i]; i++)
		cleaners[i]();
}

static void clean_up_and_stop(int number)
{
	clean_up();
	signal(number, SIG_DFL);
	raise(number);
}

void on_stop(void (*cleaner)(void))
{
	static const int signals[] = { SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM };
	size_t place = 0;

	while (cleaners[place] && cleaners[place] != cleaner)
		place++;
	if (!cleaners[0])
		atexit(clean_up);
	cleaners[place] = cleaner;
	for (size_t i = 0; i < COUNT(signals); i++) {
		/* A signal that was ignored, as under nohup, stays ignored. */
		if (signal(signals[i], clean_up_and_stop) == SIG_IGN)
			signal(signals[i], SIG_IGN);
	}
}
