/* tracedat.c: version 6 of trace.dat, for trace-cmd and KernelShark. */
#include <glib.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/escape.h"
#include "base/files.h"
#include "base/message.h"
#include "format/printf.h"
#include "view/export.h"
#include "view/overhead.h"
#include "view/pages.h"

#define IN_HARD_IRQ    0x08
#define IN_NMI	       0x40
#define PRIORITY       120
#define OPTION_CPUSTAT 2

/* Each function gets an address of its own, as modules can share real ones. */
#define FIRST_ADDRESS 0x100000
#define ADDRESS_STEP  16

enum event_id {
	FUNCTION = 1,
	PRINT = 5,
	GRAPH_EXIT = 10,
	GRAPH_ENTRY = 11,
	SWITCH = 100,
	IRQ_ENTRY,
	IRQ_EXIT,
};

struct common {
	uint16_t type;
	uint8_t flags;
	uint8_t preempt_count;
	int32_t pid;
};

struct payload {
	struct common common;
	union {
		struct {
			uint64_t ip;
			uint64_t parent_ip;
		} function;
		struct {
			uint64_t func;
			int32_t depth;
			uint32_t overrun;
			uint64_t calltime;
			uint64_t rettime;
		} graph;
		struct {
			uint64_t ip;
			char buf[MAX_PAYLOAD - 16];
		} print;
		struct {
			char prev_comm[16];
			int32_t prev_pid;
			int32_t prev_prio;
			int64_t prev_state;
			char next_comm[16];
			int32_t next_pid;
			int32_t next_prio;
		} sched;
		struct {
			int32_t irq;
			int32_t ret;
		} irq;
	};
};

#define FIELD(declaration, offset, size, is_signed) \
	"\tfield:" declaration ";\toffset:" #offset ";\tsize:" #size ";\tsigned:" #is_signed ";\n"

/* clang-format off */
static const struct format {
	const char *system;
	const char *name;
	enum event_id id;
	const char *fields;
	const char *print;
} formats[] = {
	{ "ftrace", "function", FUNCTION,
	  FIELD("unsigned long ip", 8, 8, 0) FIELD("unsigned long parent_ip", 16, 8, 0),
	  "\"%ps <-- %ps\", (void *)REC->ip, (void *)REC->parent_ip" },
	{ "ftrace", "print", PRINT,
	  FIELD("unsigned long ip", 8, 8, 0) FIELD("char buf[]", 16, 0, 0),
	  "\"%s\", REC->buf" },
	{ "ftrace", "funcgraph_entry", GRAPH_ENTRY,
	  FIELD("unsigned long func", 8, 8, 0) FIELD("int depth", 16, 4, 1),
	  "\"--> %ps (%d)\", (void *)REC->func, REC->depth" },
	{ "ftrace", "funcgraph_exit", GRAPH_EXIT,
	  FIELD("unsigned long func", 8, 8, 0) FIELD("int depth", 16, 4, 1)
	  FIELD("unsigned int overrun", 20, 4, 0) FIELD("unsigned long long calltime", 24, 8, 0)
	  FIELD("unsigned long long rettime", 32, 8, 0),
	  "\"<-- %ps (%d) from %llu to %llu\", (void *)REC->func, REC->depth, REC->calltime, "
	  "REC->rettime" },
	{ "sched", "sched_switch", SWITCH,
	  FIELD("char prev_comm[16]", 8, 16, 0) FIELD("pid_t prev_pid", 24, 4, 1)
	  FIELD("int prev_prio", 28, 4, 1) FIELD("long prev_state", 32, 8, 1)
	  FIELD("char next_comm[16]", 40, 16, 0) FIELD("pid_t next_pid", 56, 4, 1)
	  FIELD("int next_prio", 60, 4, 1),
	  "\"%s:%d ==> %s:%d\", REC->prev_comm, REC->prev_pid, REC->next_comm, REC->next_pid" },
	{ "irq", "irq_handler_entry", IRQ_ENTRY, FIELD("int irq", 8, 4, 1),
	  "\"irq=%d\", REC->irq" },
	{ "irq", "irq_handler_exit", IRQ_EXIT, FIELD("int irq", 8, 4, 1), "\"irq=%d\", REC->irq" },
};

static const char common_fields[] =
	FIELD("unsigned short common_type", 0, 2, 0) FIELD("unsigned char common_flags", 2, 1, 0)
	FIELD("unsigned char common_preempt_count", 3, 1, 0) FIELD("int common_pid", 4, 4, 1);

static const char page_fields[] =
	FIELD(" u64 timestamp", 0, 8, 0) FIELD(" local_t commit", 8, 8, 1)
	FIELD(" int overwrite", 8, 1, 1) FIELD(" char data", 16, 4080, 1);
/* clang-format on */

struct writer {
	const struct dump *dump;
	struct pages pages;
};

static uint64_t address_of(size_t function)
{
	return FIRST_ADDRESS + function * ADDRESS_STEP;
}

static void add(struct writer *writer, const struct event *event, enum event_id id,
		struct payload *payload, size_t size, uint64_t ticks)
{
	bool in_nmi = event->ring->lane != CW_LANE_MAIN;

	payload->common = (struct common){ (uint16_t)id,
					   in_nmi ? IN_NMI : (event->interrupts > 0) * IN_HARD_IRQ,
					   0, (int32_t)event->thread };
	pages_add(&writer->pages, export_cpu(writer->dump, event->ring),
		  dump_ns(writer->dump, ticks), payload, sizeof(struct common) + size);
}

static void add_print(struct writer *writer, const struct event *event, struct payload *payload)
{
	mend_utf8(payload->print.buf);
	payload->print.ip = address_of(dump_nameless(writer->dump) + 1);
	add(writer, event, PRINT, payload, sizeof(uint64_t) + strlen(payload->print.buf) + 1,
	    event->time);
}

static void add_switch(struct writer *writer, const struct event *event, struct payload *payload)
{
	memset(&payload->sched, 0, sizeof(payload->sched));
	for (int side = 0; side < 2; side++) {
		char *comm = side ? payload->sched.next_comm : payload->sched.prev_comm;

		/* cw_format() replaces control characters, which trace-cmd would print. */
		cw_format(comm, CW_NAME_SIZE, "%s",
			  dump_thread_name(writer->dump, side ? event->number : event->thread));
	}
	payload->sched.prev_pid = (int32_t)event->thread;
	payload->sched.next_pid = (int32_t)event->number;
	payload->sched.prev_prio = PRIORITY;
	payload->sched.next_prio = PRIORITY;
	add(writer, event, SWITCH, payload, sizeof(payload->sched), event->time);
}

static void add_graph(struct writer *writer, const struct event *event, struct payload *payload)
{
	payload->graph.func = address_of(event->function);
	payload->graph.depth = (int32_t)event->depth;
	payload->graph.overrun = 0;
	payload->graph.calltime = dump_ns(writer->dump, event->entered);
	payload->graph.rettime = payload->graph.calltime;
	if (event_has_duration(event))
		payload->graph.rettime += dump_ns(writer->dump, event->duration);
	if (event->kind != CW_LINE_CLOSE)
		add(writer, event, GRAPH_ENTRY, payload, sizeof(uint64_t) + sizeof(int32_t),
		    event->time);
	if (event->kind != CW_LINE_OPEN)
		add(writer, event, GRAPH_EXIT, payload, sizeof(payload->graph), event->ended);
}

static void export_event(const struct event *event, void *context)
{
	struct writer *writer = context;
	struct payload payload;

	if (event->kind == CW_LINE_CALL) {
		payload.function.ip = address_of(event->function);
		payload.function.parent_ip = address_of(event->caller);
		add(writer, event, FUNCTION, &payload, sizeof(payload.function), event->time);
	} else if (event->kind == CW_LINE_OPEN || event_has_duration(event)) {
		add_graph(writer, event, &payload);
	} else if (event->kind == CW_LINE_SWITCH) {
		add_switch(writer, event, &payload);
	} else if (event->kind == CW_LINE_IRQ_ENTER || event->kind == CW_LINE_IRQ_EXIT) {
		payload.irq.irq = (int32_t)event->number;
		add(writer, event, event->kind == CW_LINE_IRQ_ENTER ? IRQ_ENTRY : IRQ_EXIT,
		    &payload, sizeof(int32_t), event->time);
	} else {
		describe_event(writer->dump, event, payload.print.buf, sizeof(payload.print.buf));
		add_print(writer, event, &payload);
	}
}

/* A page carries the count of lost events, so a CPU that lost them all needs one record. */
static void report_total_losses(struct writer *writer)
{
	array_for_each(struct ring, ring, writer->dump->rings) {
		struct event event = { .ring = ring };
		const struct cpu_pages *cpu =
			&writer->pages.cpus[export_cpu(writer->dump, event.ring)];
		struct payload payload = { .print.buf = "no records are left" };

		if (cpu->lost && !cpu->used)
			add_print(writer, &event, &payload);
	}
}

static void put_number(FILE *out, uint64_t number, size_t size)
{
	fwrite(&number, size, 1, out);
}

static void put_sized(FILE *out, const char *text, size_t size_size)
{
	put_number(out, strlen(text), size_size);
	fputs(text, out);
}

static void put_formats(FILE *out, const char *system)
{
	uint32_t count = 0;

	for (size_t i = 0; i < COUNT(formats); i++)
		count += !strcmp(formats[i].system, system);
	put_number(out, count, sizeof(count));
	for (const struct format *format = formats; format < formats + COUNT(formats); format++) {
		g_autofree char *text = g_strdup_printf(
			"name: %s\nID: %u\nformat:\n%s\n%s\nprint fmt: %s\n", format->name,
			format->id, common_fields, format->fields, format->print);

		if (!strcmp(format->system, system))
			put_sized(out, text, sizeof(uint64_t));
	}
}

/* A name ends at the first space, and the last symbol only closes the one before it. */
static void write_symbols(const struct dump *dump, FILE *out)
{
	for (size_t i = 0; i <= dump_nameless(dump); i++) {
		const struct function *function = dump_function(dump, i);

		fprintf(out, "%016lx T ", address_of(i));
		if (function->shares_its_name) {
			put_escaped(out, function_file(function), " ");
			putc(':', out);
		}
		put_escaped(out, function->name, " ");
		putc('\n', out);
	}
	fprintf(out, "%016lx T callwake\n%016lx T _etext\n", address_of(dump_nameless(dump) + 1),
		address_of(dump_nameless(dump) + 2));
}

static void write_tasks(const struct dump *dump, FILE *out)
{
	array_for_each(struct thread_name, thread, dump->threads) {
		fprintf(out, "%u ", thread->id);
		put_terminal_text(out, *thread->name ? thread->name : "?");
		putc('\n', out);
	}
}

static struct bytes capture_output(const struct dump *dump,
				   void (*write)(const struct dump *, FILE *))
{
	struct bytes text = { 0 };
	FILE *out = open_memstream((char **)&text.data, &text.size);

	if (out)
		write(dump, out);
	if (!out || fclose(out))
		die("out of memory");
	return text;
}

/* trace-cmd prints this kind of option under `report --stat`. */
static void put_cost(const struct dump *dump, FILE *out)
{
	g_autofree char *cost = describe_cost_per_call(dump);

	if (!cost)
		return;
	put_number(out, OPTION_CPUSTAT, sizeof(uint16_t));
	put_number(out, strlen(cost) + 2, sizeof(uint32_t));
	fprintf(out, "%s\n%c", cost, '\0');
}

static void write_head(const struct dump *dump, FILE *out)
{
	static const char start[] = "\x17\x08\x44tracing6\0\0\x08";
	static const char *const systems[] = { "sched", "irq" };
	struct bytes symbols = capture_output(dump, write_symbols);
	struct bytes tasks = capture_output(dump, write_tasks);

	fwrite(start, sizeof(start) - 1, 1, out);
	put_number(out, PAGE_SIZE, sizeof(uint32_t));
	fwrite("header_page", sizeof("header_page"), 1, out);
	put_sized(out, page_fields, sizeof(uint64_t));
	fwrite("header_event", sizeof("header_event"), 1, out);
	put_sized(out, "", sizeof(uint64_t));

	put_formats(out, "ftrace");
	put_number(out, COUNT(systems), sizeof(uint32_t));
	for (size_t i = 0; i < COUNT(systems); i++) {
		fwrite(systems[i], strlen(systems[i]) + 1, 1, out);
		put_formats(out, systems[i]);
	}
	put_sized(out, (char *)symbols.data, sizeof(uint32_t));
	put_sized(out, "", sizeof(uint32_t));
	put_sized(out, (char *)tasks.data, sizeof(uint64_t));

	put_number(out, export_cpu_count(dump), sizeof(uint32_t));
	fwrite("options  ", sizeof("options  "), 1, out);
	put_cost(dump, out);
	put_number(out, 0, sizeof(uint16_t));
	fwrite("flyrecord", sizeof("flyrecord"), 1, out);
	free(symbols.data);
	free(tasks.data);
}

void export_trace_dat(const struct selection *selection, FILE *out)
{
	const struct dump *dump = selection->dump;
	struct writer writer = { .dump = dump };
	struct bytes head = capture_output(dump, write_head);

	pages_open(&writer.pages, export_cpu_count(dump));
	array_for_each(struct ring, ring, dump->rings)
		writer.pages.cpus[export_cpu(dump, ring)].lost =
			dump_counts(dump, ring->cpu_index).lost;
	replay_selected(selection, export_event, &writer);
	report_total_losses(&writer);

	fwrite(head.data, head.size, 1, out);
	pages_close(&writer.pages, out, head.size);
	free(head.data);
}
