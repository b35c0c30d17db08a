/* scheduling.c: times interrupts and their periods, and each wait for an object. */
#include "base/array.h"
#include "model/scheduling.h"
#include "model/values.h"

struct open_interrupt {
	uint32_t number;
	size_t row;
	uint64_t epoch;
	fine_ticks began; /* without the tracer's cost */
};

/* When an interrupt last came, and how many gaps its CPU's records had by then. */
struct arrival {
	uint64_t time;
	uint64_t gaps_plus_1;
};

struct cpu {
	GArray *open; /* struct open_interrupt */
	uint64_t gaps;
};

struct wait {
	size_t row;
	uint64_t began;
};

struct scheduling {
	const struct dump *dump;
	struct summary *summary;
	unsigned extras;
	bool sees_all;	   /* no interrupt is left out between two that are not */
	struct cpu *cpus;  /* by ring */
	GArray *arrivals;  /* struct arrival, by row */
	GHashTable *rows;  /* their indices plus 1, by name and detail */
	GHashTable *waits; /* struct wait, by thread */
};

struct scheduling *scheduling_begin(const struct selection *selection, struct summary *summary,
				    unsigned extras)
{
	struct scheduling *scheduling = g_new(struct scheduling, 1);

	*scheduling = (struct scheduling){
		.dump = selection->dump,
		.summary = summary,
		.extras = extras,
		.sees_all = !selection->threads && !selection->roots,
		.cpus = g_new0(struct cpu, selection->dump->rings->len),
		.arrivals = array_new(struct arrival),
		.rows = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
		.waits = g_hash_table_new_full(NULL, NULL, NULL, g_free),
	};
	for (size_t i = 0; i < selection->dump->rings->len; i++)
		scheduling->cpus[i].open = array_new(struct open_interrupt);
	return scheduling;
}

void scheduling_end(struct scheduling *scheduling)
{
	for (size_t i = 0; i < scheduling->dump->rings->len; i++)
		g_array_unref(scheduling->cpus[i].open);
	g_free(scheduling->cpus);
	g_array_unref(scheduling->arrivals);
	g_hash_table_unref(scheduling->rows);
	g_hash_table_unref(scheduling->waits);
	g_free(scheduling);
}

/* Counts one more in the row, which it adds if it is new. Returns its index. */
static size_t count_in(struct scheduling *scheduling, GArray *rows, const char *name,
		       const char *detail)
{
	g_autofree char *key = g_strdup_printf("%p %s %s", (void *)rows, name, detail);
	size_t number = GPOINTER_TO_SIZE(g_hash_table_lookup(scheduling->rows, key));

	if (!number) {
		*array_add(rows, struct row) =
			(struct row){ .name = g_strdup(name), .detail = g_strdup(detail) };
		number = rows->len;
		g_hash_table_insert(scheduling->rows, g_steal_pointer(&key),
				    GSIZE_TO_POINTER(number));
	}
	array_at(rows, struct row, number - 1)->values[CALLS]++;
	return number - 1;
}

static void add_time(const struct scheduling *scheduling, GArray *rows, size_t index,
		     fine_ticks ticks)
{
	struct row *row = array_at(rows, struct row, index);

	row_add_duration(row, ticks, scheduling->extras);
	row->sums[TOTAL] += ticks;
}

static void enter_interrupt(struct scheduling *scheduling, const struct event *event)
{
	g_autofree char *name = g_strdup_printf("irq %u", event->number);
	g_autofree char *detail = g_strdup_printf("CPU %u", event->ring->cpu);
	GArray *rows = scheduling->summary->interrupts;
	struct cpu *cpu = &scheduling->cpus[event->ring->index];
	size_t row = count_in(scheduling, rows, name, detail);
	struct arrival *last = array_at(scheduling->arrivals, struct arrival, row);

	if (scheduling->sees_all && last->gaps_plus_1 == cpu->gaps + 1)
		range_add(&array_at(rows, struct row, row)->range,
			  (int64_t)(event->time - last->time));
	*last = (struct arrival){ event->time, cpu->gaps + 1 };
	*array_add(cpu->open, struct open_interrupt) =
		(struct open_interrupt){ event->number, row, event->epoch,
					 fine(event->time) - event->overhead };
}

static void leave_interrupt(struct scheduling *scheduling, const struct event *event)
{
	GArray *open = scheduling->cpus[event->ring->index].open;
	struct open_interrupt newest;

	if (!open->len)
		return;
	newest = g_array_index(open, struct open_interrupt, open->len - 1);
	g_array_set_size(open, open->len - 1);
	if (newest.number == event->number && newest.epoch == event->epoch)
		add_time(scheduling, scheduling->summary->interrupts, newest.row,
			 fine(event->time) - event->overhead - newest.began);
}

static void begin_wait(struct scheduling *scheduling, const struct event *event)
{
	struct wait *wait = g_new(struct wait, 1);
	char name[VALUE_SIZE];

	format_object(scheduling->dump, event, name);
	wait->row = count_in(scheduling, scheduling->summary->objects, name, event->extras->text);
	wait->began = event->time;
	g_hash_table_insert(scheduling->waits, GUINT_TO_POINTER(event->thread), wait);
}

/* At the thread's wake-up, or if the port tells of none, when it runs again. */
static void end_wait(struct scheduling *scheduling, const struct event *event)
{
	const struct wait *wait =
		g_hash_table_lookup(scheduling->waits, GUINT_TO_POINTER(event->number));

	if (wait && event->time >= wait->began)
		add_time(scheduling, scheduling->summary->objects, wait->row,
			 fine(event->time - wait->began));
	g_hash_table_remove(scheduling->waits, GUINT_TO_POINTER(event->number));
}

void scheduling_follow(struct scheduling *scheduling, const struct event *event)
{
	if (event_is_a_loss(event) || event->kind == CW_LINE_STOP) {
		scheduling->cpus[event->ring->index].gaps++;
		g_array_set_size(scheduling->cpus[event->ring->index].open, 0);
		g_hash_table_remove_all(scheduling->waits);
	} else if (event->kind == CW_LINE_IRQ_ENTER) {
		enter_interrupt(scheduling, event);
	} else if (event->kind == CW_LINE_IRQ_EXIT) {
		leave_interrupt(scheduling, event);
	} else if (event->kind == CW_LINE_BLOCK) {
		begin_wait(scheduling, event);
	} else if (cw_line_names_thread(event->kind) && scheduling->sees_all) {
		end_wait(scheduling, event);
	}
}
