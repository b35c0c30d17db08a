/* check.c: tells, before flashing, what will be missing from traces, and why. */
#include <dwarf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <callwake/format.h>

#include "base/escape.h"
#include "base/message.h"
#include "base/options.h"
#include "image/definitions.h"
#include "image/gates.h"
#include "image/sites.h"
#include "image/verbs.h"

#define LISTED	       8
#define FOLDING_REMEDY "link without --icf, and give GCC -fno-ipa-icf"

struct check {
	struct image image;
	struct sites sites;
	bool list_all;
	bool strict;
	bool failed;
};

static void print_function(const struct function *function)
{
	put_terminal_text(stdout, function->full_name);
	fputs(*function->file ? " (" : "", stdout);
	put_terminal_text(stdout, function->file);
	fputs(*function->file ? ")" : "", stdout);
}

static bool is_listed(const struct check *check, size_t *count)
{
	return ++*count <= LISTED || check->list_all;
}

static void end_list(const struct check *check, size_t count, const char *remedy)
{
	if (count > LISTED && !check->list_all)
		printf("  and %zu more; --all lists them\n", count - LISTED);
	if (count)
		printf("  To mend: %s.\n", remedy);
}

static void report_verdict(struct check *check, enum verdict verdict)
{
	size_t count = 0;

	for_each_site(&check->sites, site) {
		if (site->verdict != verdict)
			continue;
		check->failed |= !site->is_withdrawn;
		fputs(count ? "" : "\n", stdout);
		if (!is_listed(check, &count))
			continue;
		fputs(site->is_withdrawn ? "note: " : "error: ", stdout);
		print_function(site->function);
		printf(" %s%s\n", verdict_text(verdict),
		       site->is_withdrawn ? "; it is left alone" : "");
	}
	end_list(check, count, verdict_remedy(&check->image, verdict));
}

static void print_folded(const struct image *image, const struct function *function)
{
	const struct function *joint = image_function_at(image, function->address);
	const char *separator = "";

	fputs("warning: ", stdout);
	for (const struct function *name = joint; (name = image_lesser_name(image, name));) {
		if (!name->is_folded)
			continue;
		fputs(separator, stdout);
		print_function(name);
		separator = ", ";
	}
	puts(" were folded into one function, so they are traced together and cannot be replaced");
}

static void report_folding(struct check *check)
{
	size_t count = 0;

	for_each_site(&check->sites, site) {
		if (site->verdict != TRACEABLE || !site->function->is_folded)
			continue;
		check->failed |= check->strict;
		fputs(count ? "" : "\n", stdout);
		if (is_listed(check, &count))
			print_folded(&check->image, site->function);
	}
	end_list(check, count, FOLDING_REMEDY);
}

static void print_stray(const struct stray *stray)
{
	print_function(&stray->function);
	puts(stray->is_in_overlay ? " is in an overlay, so its address does not tell it from others"
				  : " lies outside cw_text_start to cw_text_end");
}

static const char *stray_remedy(bool is_in_overlay)
{
	return is_in_overlay
		       ? "give it addresses of its own"
		       : "set those two symbols around all code, and copy that code into place "
			 "before cw_start()";
}

static void report_strays(const struct check *check, bool in_overlays)
{
	size_t count = 0;

	for (size_t i = 0; i < check->image.stray_count; i++) {
		if (check->image.strays[i].is_in_overlay != in_overlays)
			continue;
		fputs(count ? "" : "\n", stdout);
		if (!is_listed(check, &count))
			continue;
		fputs("warning: ", stdout);
		print_stray(&check->image.strays[i]);
	}
	end_list(check, count, stray_remedy(in_overlays));
}

static bool is_assembly(const char *file)
{
	return cw_glob_matches(cw_span_of("*.[sS]"), file);
}

static void report_units(struct check *check)
{
	size_t opted_out = 0;
	size_t assembly = 0;
	size_t library = 0;
	size_t flagless = 0;

	for (size_t i = 0; i < check->sites.units->len; i++) {
		const struct unit *unit = check->sites.units->pdata[i];

		if (!unit->without_site)
			continue;
		if (is_assembly(unit->file)) {
			assembly += unit->without_site;
		} else if (is_library_unit(unit)) {
			library += unit->without_site;
		} else if ((unit->without_site < unit->functions && *unit->file) ||
			   unit->has_flag) {
			opted_out += unit->without_site;
		} else {
			fputs(flagless ? "" : "\n", stdout);
			check->failed |= check->strict;
			if (!is_listed(check, &flagless))
				continue;
			fputs("warning: ", stdout);
			put_terminal_text(stdout, *unit->file ? unit->file
							      : "code without debug information");
			printf(" was built without the flag: %zu function%s, such as ",
			       unit->without_site, unit->without_site == 1 ? "" : "s");
			put_terminal_text(stdout, unit->example);
			putchar('\n');
		}
	}
	end_list(
		check, flagless,
		g_strdup_printf(
			"build those objects, or their archive, with -fpatchable-function-entry=%s",
			check->image.inspector->site_nops));
	printf("\nWithout sites by design: %zu marked CW_NOTRACE or split off by the compiler, "
	       "%zu in assembly, %zu of the library.\n",
	       opted_out, assembly, library);
}

/* The CPU ignores the low bits of the base, and so would take each trap at the wrong place. */
static void report_vectors_in(struct check *check, const GElf_Shdr *section)
{
	const struct inspector *inspector = check->image.inspector;
	const uint8_t *code = image_file_bytes(&check->image, section->sh_offset, section->sh_size);
	uint64_t reported = 0;

	for (size_t at = 0; at + sizeof(uint32_t) <= section->sh_size; at += sizeof(uint32_t)) {
		uint64_t base = inspector->vector_base(code, at, section->sh_addr);

		if (base % inspector->vector_alignment == 0 || base == reported)
			continue;
		printf("\nerror: the vector table at 0x%lx is not aligned to %u.\n"
		       "  To mend: SUBALIGN overrides its alignment, so give it an output section of "
		       "its own.\n",
		       base, inspector->vector_alignment);
		reported = base;
		check->failed = true;
	}
}

static void report_vectors(struct check *check)
{
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(check->image.elf, section));) {
		if (check->image.inspector->vector_base && gelf_getshdr(section, &header) &&
		    header.sh_type == SHT_PROGBITS && header.sh_flags & SHF_EXECINSTR)
			report_vectors_in(check, &header);
	}
}

static void report_preparation(struct check *check)
{
	if (!check->image.isa->is_microcontroller)
		need_section(&check->image, ".cw_names");
	if (!is_prepared(&check->image)) {
		puts("\nerror: the image is not prepared.\n"
		     "  To mend: run `callwake prepare` on it.");
		check->failed = true;
	}
	if (!check->image.build_id.size)
		puts("\nwarning: the image has no build id, so a wrong ELF file goes unnoticed.\n"
		     "  To mend: link with --build-id.");
	if (!check->image.dwarf)
		puts("\nwarning: the image has no debug information, so arguments have no names,\n"
		     "and inlining, folding and some calling conventions go unnoticed.\n"
		     "  To mend: compile with -g.");
}

/* In a gated image, that includes those which another `prepare` could gate. */
static size_t count_usable(const struct check *check)
{
	size_t count = 0;

	if (!check->image.is_gated)
		return check->sites.traceable;
	for_each_site(&check->sites, site)
		count += site->verdict == TRACEABLE;
	return count;
}

static void report_cost(const struct check *check)
{
	const struct image *image = &check->image;
	size_t per_site = site_size_before(image) + image->isa->saver_size + image->isa->insn_size;
	struct gates gates;
	size_t library = 0;

	for_each_site(&check->sites, site)
		library += site->is_library ? site->function->size : 0;
	printf("\nText: %lu bytes, of which sites take %zu and the library %zu.\n",
	       image->text_end - image->text_start, count_usable(check) * per_site, library);
	if (image->isa->is_microcontroller) {
		gates = find_gates(image);
		printf("RAM: %zu bytes for %zu gates; then the buffer, and %zu for each frame of a "
		       "shadow stack.\n",
		       gates.room * gates.stride, gates.room, 4 * image->word_size);
		return;
	}
	printf("RAM: %lu bytes of site table and %zu of names; then the buffer, and %u for each "
	       "frame of a shadow stack.\n",
	       need_symbol(image, "cw_sites_end") - need_symbol(image, "cw_sites_start"),
	       image_section(image, ".cw_names").size, CW_FRAME_SIZE);
}

static void check_image(struct check *check)
{
	printf("%zu of %zu functions can be traced.\n", count_usable(check), check->sites.count);
	if (check->image.is_gated)
		printf("%zu of those are gated; `callwake prepare --trace` chooses which.\n",
		       check->sites.traceable);
	check->failed = !check->sites.traceable;
	for (enum verdict verdict = WRONG_NOPS; verdict < VERDICTS; verdict++)
		report_verdict(check, verdict);
	report_folding(check);
	report_strays(check, false);
	report_strays(check, true);
	report_vectors(check);
	report_preparation(check);
	report_units(check);
	report_cost(check);
}

struct search {
	const struct image *image;
	const struct cw_pattern *pattern;
	Dwarf_Files *files;
	size_t found;
};

static void report_inlining(struct search *search, Dwarf_Die *die)
{
	Dwarf_Attribute attribute;
	const struct function *host;
	const char *name = dwarf_diename(die);
	const char *file = declared_file(die);
	Dwarf_Word file_index = 0;
	Dwarf_Word line = 0;
	Dwarf_Addr base;
	Dwarf_Addr start;
	Dwarf_Addr end;

	if (!name ||
	    !cw_pattern_matches(search->pattern, name, file ? base_name(file) : "", true) ||
	    dwarf_ranges(die, 0, &base, &start, &end) <= 0)
		return;
	host = image_function_at(search->image, start);
	if (!host)
		return;
	dwarf_formudata(dwarf_attr(die, DW_AT_call_file, &attribute), &file_index);
	dwarf_formudata(dwarf_attr(die, DW_AT_call_line, &attribute), &line);
	file = search->files ? dwarf_filesrc(search->files, file_index, NULL, NULL) : NULL;

	put_terminal_text(stdout, name);
	fputs(" is inlined into ", stdout);
	put_terminal_text(stdout, host->name);
	fputs(" at ", stdout);
	put_terminal_text(stdout, base_name(file ?: "?"));
	printf(":%lu, where only a probe sees it\n", line);
	search->found++;
}

static void find_inlinings(struct search *search, Dwarf_Die *parent)
{
	Dwarf_Die die;

	for (int ended = dwarf_child(parent, &die); !ended; ended = dwarf_siblingof(&die, &die)) {
		if (dwarf_tag(&die) == DW_TAG_inlined_subroutine)
			report_inlining(search, &die);
		find_inlinings(search, &die);
	}
}

static void check_function(struct check *check, const char *text)
{
	const struct image *image = &check->image;
	struct cw_pattern pattern = parse_pattern(text);
	struct search search = { .image = image, .pattern = &pattern };
	size_t functions = 0;
	Dwarf_Die unit;

	check->failed = true;
	for (const struct function *function = image->functions;
	     function < image->functions + image->function_count; function++) {
		enum verdict verdict = site_of(&check->sites, function)->verdict;

		if (!function_matches(function, &pattern))
			continue;
		functions++;
		check->failed &= verdict != TRACEABLE;
		print_function(function);
		printf("%s %s\n", function->suffix ? ", a clone that the optimiser made," : "",
		       verdict_text(verdict));
		if (verdict == TRACEABLE && image->is_gated &&
		    !site_of(&check->sites, function)->is_gated)
			printf("  It is not gated: add it to `callwake prepare %s --trace`.\n",
			       image->path);
		if (verdict != TRACEABLE)
			printf("  To mend: %s%s.\n", verdict_remedy(image, verdict),
			       verdict == NO_SITE ? ", and without CW_NOTRACE" : "");
		if (verdict == TRACEABLE &&
		    image_function_at(image, function->address)->is_folded) {
			print_folded(image, function);
			puts("  To mend: " FOLDING_REMEDY ".");
		}
	}
	for (size_t i = 0; i < image->stray_count; i++) {
		if (!function_matches(&image->strays[i].function, &pattern))
			continue;
		functions++;
		print_stray(&image->strays[i]);
		printf("  To mend: %s.\n", stray_remedy(image->strays[i].is_in_overlay));
	}

	for (Dwarf_CU *cu = NULL; next_unit(image, &cu, &unit);) {
		if (dwarf_getsrcfiles(&unit, &search.files, NULL))
			search.files = NULL;
		find_inlinings(&search, &unit);
	}
	if (search.found)
		puts("  To mend: mark it __attribute__((noinline)).");
	else if (!functions)
		die("%s has no function '%s'; it may be unused%s", image->path, text,
		    image->dwarf ? "" : ", or inlined, which only a build with -g would tell");
}

int verb_check(int argc, char **argv)
{
	static const struct option options[] = {
		{ "all", no_argument, NULL, 'a' },
		{ "strict", no_argument, NULL, 's' },
		{ "function", required_argument, NULL, 'f' },
		{ 0 },
	};
	struct check check = { 0 };
	const char *function = NULL;

	for (int option; (option = next_option(argc, argv, "", options)) != -1;) {
		check.list_all |= option == 'a';
		check.strict |= option == 's';
		function = option == 'f' ? optarg : function;
	}
	if (!function && argc - optind == 2)
		function = argv[--argc];
	image_open(&check.image, operands(argc, argv, 1)[0]);
	image_find_files(&check.image);
	survey_sites(&check.image, &check.sites);

	if (function)
		check_function(&check, function);
	else
		check_image(&check);
	return check.failed ? STATUS_CHECK_FAILED : STATUS_OK;
}
