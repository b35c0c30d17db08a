/* diff.c: compares two runs function by function, and can fail if one got slower. */
#include <glib.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/escape.h"
#include "base/message.h"
#include "base/options.h"
#include "model/summary.h"
#include "view/overhead.h"
#include "view/verbs.h"

enum side {
	OLD,
	NEW,
	SIDES
};

/* One function in both runs. Its clones count with it, as they come and go between builds. */
struct pair {
	const char *name;
	const char *file;
	uint64_t calls[SIDES];
	uint64_t values[SIDES];
	bool is_known[SIDES];
};

struct diff {
	struct dump dumps[SIDES];
	struct summary summaries[SIDES];
	enum column column;
	double limit; /* in percent, or NAN */
	uint64_t floor_ns;
	bool json;
	unsigned which_dump;
	struct question question;
	/* Sets of stems that several functions share, by what it takes to tell those apart. */
	GHashTable *need_file;
	GHashTable *need_directory;
	GArray *pairs;		/* struct pair */
	GHashTable *pair_index; /* plus 1, by stem, file and module */
};

static GHashTable *new_string_table(void)
{
	return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

/* A function's name without the suffix of a clone, such as .isra.0. */
static char *stem_of(const struct row *row)
{
	const char *clone = strstr(row->name, " [clone ");

	if (!clone && !strchr(row->name, '('))
		clone = strchr(row->name, '.');
	return g_strndup(row->name, clone ? (size_t)(clone - row->name) : strlen(row->name));
}

/* A function may move between builds, so it goes by only as much of its file as it must. */
static const char *file_in_key(struct diff *diff, const char *stem, const struct function *function)
{
	if (g_hash_table_contains(diff->need_directory, stem))
		return function->file;
	return g_hash_table_contains(diff->need_file, stem) ? base_name(function->file) : NULL;
}

/* Takes over the key. */
static struct pair *pair_for(struct diff *diff, char *key)
{
	size_t index_plus_1 = GPOINTER_TO_SIZE(g_hash_table_lookup(diff->pair_index, key));

	if (!index_plus_1)
		index_plus_1 = diff->pairs->len + 1;
	g_hash_table_insert(diff->pair_index, key, GSIZE_TO_POINTER(index_plus_1));
	return array_at(diff->pairs, struct pair, index_plus_1 - 1);
}

static void add_row(struct diff *diff, enum side side, const struct row *row)
{
	char *stem = row->function ? stem_of(row) : g_strconcat("probe ", row->name, NULL);
	const char *file = row->function ? file_in_key(diff, stem, row->function) : "";
	const char *module = row->function ? row->function->module : NULL;
	struct pair *pair = pair_for(diff, g_strjoin("\n", stem, file ?: "", module ?: "", NULL));
	uint64_t value = row->values[diff->column];

	g_free((char *)pair->name);
	pair->name = stem;
	pair->file = file ?: row->detail;
	pair->calls[side] += row->values[CALLS];
	pair->is_known[side] |= row_knows(row, diff->column);
	if (diff->column < SHORTEST)
		pair->values[side] += value;
	else if (value > pair->values[side])
		pair->values[side] = value;
}

/* This goes by stem, because the compiler may have cloned only one of two functions of a name. */
static void find_ambiguous(struct diff *diff, const GArray *rows)
{
	g_autoptr(GHashTable) first_files = new_string_table();

	array_for_each(struct row, row, rows) {
		const char *file = base_name(row->function->file);
		g_autofree char *stem = stem_of(row);
		const char *first = g_hash_table_lookup(first_files, stem);

		if (!first && *file)
			g_hash_table_insert(first_files, g_strdup(stem), (char *)file);
		if (row->function->shares_its_name || (first && *file && strcmp(first, file) != 0))
			g_hash_table_add(diff->need_file, g_strdup(stem));
		if (row->function->needs_directory)
			g_hash_table_add(diff->need_directory, g_strdup(stem));
	}
}

static void make_pairs(struct diff *diff)
{
	diff->need_file = new_string_table();
	diff->need_directory = new_string_table();
	diff->pair_index = new_string_table();
	diff->pairs = array_new(struct pair);
	for (enum side side = 0; side < SIDES; side++)
		find_ambiguous(diff, diff->summaries[side].functions);
	for (enum side side = 0; side < SIDES; side++) {
		array_for_each(struct row, row, diff->summaries[side].functions) {
			if (row->values[CALLS])
				add_row(diff, side, row);
		}
		array_for_each(struct row, row, diff->summaries[side].probes)
			add_row(diff, side, row);
	}
}

static double growth_of(const struct pair *pair)
{
	return (double)pair->values[NEW] - (double)pair->values[OLD];
}

/* NAN unless both runs have a figure, and the old one is not 0. */
static double percent_of(const struct pair *pair)
{
	if (!pair->is_known[OLD] || !pair->is_known[NEW] || !pair->values[OLD])
		return NAN;
	return 100 * growth_of(pair) / (double)pair->values[OLD];
}

static bool is_over(const struct diff *diff, const struct pair *pair)
{
	return percent_of(pair) > diff->limit &&
	       (diff->column == CALLS || growth_of(pair) >= (double)diff->floor_ns);
}

static int compare_pairs(const void *left, const void *right)
{
	const struct pair *a = left;
	const struct pair *b = right;
	double difference = fabs(growth_of(b)) - fabs(growth_of(a));

	if (difference != 0)
		return difference > 0 ? 1 : -1;
	return strcmp(a->name, b->name) ?: strcmp(a->file, b->file);
}

static void print_pair(const struct diff *diff, const struct pair *pair)
{
	double unit = diff->column == CALLS ? 1 : 1000;

	printf("%9lu %9lu", pair->calls[OLD], pair->calls[NEW]);
	for (enum side side = 0; side < SIDES; side++) {
		if (pair->is_known[side])
			printf(" %13.*f", diff->column == CALLS ? 0 : 3,
			       (double)pair->values[side] / unit);
		else
			printf(" %13s", "-");
	}
	if (!isnan(percent_of(pair)))
		printf(" %+8.1f%%", percent_of(pair));
	else
		printf(" %9s", !pair->calls[OLD] ? "new" : !pair->calls[NEW] ? "gone" : "-");
	printf(" %c ", is_over(diff, pair) ? '!' : ' ');
	put_terminal_text(stdout, pair->name);
	fputs(*pair->file ? " (" : "", stdout);
	put_terminal_text(stdout, pair->file);
	puts(*pair->file ? ")" : "");
}

static void print_json_pair(const struct diff *diff, const struct pair *pair)
{
	fputs("{\"name\": ", stdout);
	put_json_string(stdout, pair->name);
	fputs(", \"file\": ", stdout);
	put_json_string(stdout, pair->file);
	printf(", \"old_calls\": %lu, \"new_calls\": %lu", pair->calls[OLD], pair->calls[NEW]);
	printf(pair->is_known[OLD] ? ", \"old\": %lu" : ", \"old\": null", pair->values[OLD]);
	printf(pair->is_known[NEW] ? ", \"new\": %lu" : ", \"new\": null", pair->values[NEW]);
	printf(", \"over\": %s}", is_over(diff, pair) ? "true" : "false");
}

/* Self times add up to the whole, so this catches a cost that has moved into a new function. */
static struct pair sum_of_all(const struct diff *diff)
{
	struct pair all = { .name = "all functions", .file = "", .is_known = { true, true } };

	for (enum side side = 0; side < SIDES; side++) {
		array_for_each(struct row, row, diff->summaries[side].functions) {
			all.calls[side] += row->values[CALLS];
			all.values[side] += row->values[diff->column == CALLS ? CALLS : SELF];
			all.is_known[side] &= diff->column == CALLS || row_knows(row, SELF) ||
					      !row_knows(row, TOTAL);
		}
	}
	return all;
}

static void print_overheads(const struct diff *diff)
{
	for (enum side side = 0; side < SIDES; side++) {
		g_autofree char *remark = describe_overhead(
			diff->summaries[side].overhead_ns,
			diff->summaries[side].overhead_may_be_more, diff->question.is_raw);

		printf("# %s: %s\n", side == OLD ? "old" : "new", remark);
	}
}

/* Returns how many rows are over the limit. */
static size_t print_pairs(const struct diff *diff, const char *measure)
{
	struct pair all = sum_of_all(diff);
	size_t over = is_over(diff, &all);

	if (diff->json) {
		printf("{\"measure\": \"%s\", \"old_overhead_ns\": %lu, \"new_overhead_ns\": %lu,\n"
		       " \"all\": ",
		       measure, diff->summaries[OLD].overhead_ns, diff->summaries[NEW].overhead_ns);
		print_json_pair(diff, &all);
		fputs(",\n \"functions\": [", stdout);
	} else {
		printf("# %s%s\n", measure, diff->column == CALLS ? "" : " time, in us");
		if (diff->column != CALLS)
			print_overheads(diff);
		printf("%9s %9s %13s %13s %9s   function\n", "old calls", "new calls", "old", "new",
		       "change");
		print_pair(diff, &all);
	}
	for (size_t i = 0; i < diff->pairs->len; i++) {
		const struct pair *pair = &g_array_index(diff->pairs, struct pair, i);

		over += is_over(diff, pair);
		if (diff->json)
			fputs(i ? ",\n  " : "\n  ", stdout);
		(diff->json ? print_json_pair : print_pair)(diff, pair);
	}
	if (diff->json)
		puts("]}");
	return over;
}

/* Warns of each reason why the sums may lack a part of the run, and says whether there is any. */
static bool is_partial(const struct dump *dump, const struct summary *summary, const char *log)
{
	uint64_t lost = dump_counts(dump, ALL_CPUS).lost + dump_untallied(dump);
	const char *cause = NULL;

	if (lost)
		warn("%s lost %lu events, so its sums are too low", log, lost);
	if (dump->flags & CW_DUMP_WAS_FROZEN)
		cause = "was frozen";
	else if (dump->flags & CW_DUMP_WAS_PAUSED)
		cause = "was paused";
	else if (dump->flags & (CW_DUMP_OF_PREVIOUS_BOOT | CW_DUMP_PULLED))
		cause = "was cut short by a reset or a debugger";
	else if (summary->findings.cut_calls && !lost)
		cause = "has a gap in the middle of a call";
	array_for_each(struct open_frame, frame, dump->frames) {
		if (frame->is_profiled && dump->version == 1)
			cause = "has open calls without times";
	}
	if (cause)
		warn("%s %s, so its sums may be too low", log, cause);
	return lost || cause || summary->unhooked || dump->clock_faults;
}

static int open_side(struct diff *diff, enum side side, const char *image, const char *log)
{
	struct dump *dump = &diff->dumps[side];
	struct summary *summary = &diff->summaries[side];
	struct selection selection;

	dump_open(dump, image, log, diff->which_dump);
	selection = select_in(dump, &diff->question);
	summarise(summary, &selection, source_for(&diff->question, dump, EITHER_SOURCE), 0);
	for (size_t i = 0; selection.functions && i < summary->functions->len; i++) {
		struct row *row = &g_array_index(summary->functions, struct row, i);

		if (!selection.functions[i])
			*row = (struct row){ .name = row->name, .function = row->function };
	}
	selection_free(&selection);
	/* A gate that saw only part of a run must not pass. */
	return is_partial(dump, summary, log) && !isnan(diff->limit) ? STATUS_DAMAGED
								     : dump_status(dump);
}

int verb_diff(int argc, char **argv)
{
	static const char *const measures[] = { "calls", "total", "self", "mean", "max", NULL };
	static const enum column columns[] = { CALLS, TOTAL, SELF, MEAN, LONGEST };
	static const struct option options[] = {
		{ "fail-over", required_argument, NULL, 'f' },
		{ "measure", required_argument, NULL, 'm' },
		{ "ignore-under", required_argument, NULL, 'u' },
		{ "json", no_argument, NULL, 'j' },
		SELECTION_OPTIONS,
		RAW_OPTION,
		DUMP_OPTION,
		{ 0 },
	};
	struct diff diff = { .limit = NAN };
	int measure = -1;
	char **paths;
	bool two_builds;
	size_t over;
	int status;

	for (int option; (option = next_option(argc, argv, "", options)) != -1;) {
		if (option == 'f')
			diff.limit = parse_percentage("--fail-over", optarg);
		else if (option == 'm')
			measure = parse_choice("--measure", optarg, measures);
		else if (option == 'u')
			diff.floor_ns = parse_time("--ignore-under", optarg);
		else if (option == 'D')
			diff.which_dump = parse_dump_number(optarg);
		question_take_option(&diff.question, option, optarg);
		diff.json |= option == 'j';
	}
	two_builds = argc - optind == 4;
	paths = operands(argc, argv, 3 + two_builds);
	status = open_side(&diff, OLD, paths[0], paths[1]);
	status |= open_side(&diff, NEW, paths[two_builds ? 2 : 0], paths[2 + two_builds]);

	if (measure < 0)
		measure = has_times(&diff.summaries[OLD]) || has_times(&diff.summaries[NEW]);
	diff.column = columns[measure];
	if (measure && !(has_times(&diff.summaries[OLD]) && has_times(&diff.summaries[NEW])))
		die("a run has no times; trace both with `graph` or `profile`, or --measure calls");
	if (measure && !diff.question.is_raw &&
	    !diff.summaries[OLD].overhead_ns != !diff.summaries[NEW].overhead_ns)
		warn("only one run tells what the tracer cost; compare them with --raw");
	make_pairs(&diff);
	if (!isnan(diff.limit) && (!sum_of_all(&diff).calls[OLD] || !sum_of_all(&diff).calls[NEW]))
		die("a run holds no calls, so there is nothing to judge");

	g_array_sort(diff.pairs, compare_pairs);
	over = print_pairs(&diff, measures[measure]);
	if (over)
		warn("%zu row%s grew by more than %g%%", over, over == 1 ? "" : "s", diff.limit);
	return over ? STATUS_CHECK_FAILED : status;
}
