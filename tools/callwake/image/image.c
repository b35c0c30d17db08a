/* image.c: a firmware's ELF file: its functions, their source files, and its bytes. */
#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <glib.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/escape.h"
#include "base/files.h"
#include "base/message.h"
#include "image/definitions.h"
#include "image/image.h"

#define ISA(name)                                     \
	extern const struct cw_isa_ops cw_isa_##name; \
	extern const struct inspector inspector_##name;
#include "isas.inc"
#undef ISA

#define ISA(name) { &cw_isa_##name, &inspector_##name },
static const struct {
	const struct cw_isa_ops *ops;
	const struct inspector *inspector;
} isas[] = {
#include "isas.inc"
};

#define MAX_ORIGINS 4 /* from a clone to its source */

struct symbols {
	Elf *elf;
	Elf_Data *data;
	size_t count;
	size_t strings;
	uint8_t code_bit;
};

static struct symbols symbols_of(const struct image *image)
{
	size_t symbol_size = gelf_fsize(image->elf, ELF_T_SYM, 1, EV_CURRENT);
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(image->elf, section));) {
		Elf_Data *data;

		if (!gelf_getshdr(section, &header) || header.sh_type != SHT_SYMTAB)
			continue;
		data = elf_getdata(section, NULL);
		if (data)
			return (struct symbols){ image->elf, data, data->d_size / symbol_size,
						 header.sh_link, image->inspector->code_bit };
	}
	die("%s is stripped or cut short; use the ELF file that the linker wrote", image->path);
}

static const char *read_symbol(const struct symbols *symbols, size_t index, GElf_Sym *symbol)
{
	if (!gelf_getsym(symbols->data, (int)index, symbol))
		die("cannot read a symbol: %s", elf_errmsg(-1));
	if (GELF_ST_TYPE(symbol->st_info) == STT_FUNC)
		symbol->st_value &= ~(uint64_t)symbols->code_bit;
	return elf_strptr(symbols->elf, symbols->strings, symbol->st_name) ?: "";
}

bool image_symbol(const struct image *image, const char *name, uint64_t *value)
{
	struct symbols symbols = symbols_of(image);
	GElf_Sym symbol;

	for (size_t i = 0; i < symbols.count; i++) {
		if (!strcmp(read_symbol(&symbols, i, &symbol), name) &&
		    symbol.st_shndx != SHN_UNDEF) {
			*value = symbol.st_value;
			return true;
		}
	}
	return false;
}

bool image_has_symbol(const struct image *image, const char *name)
{
	uint64_t value;

	return image_symbol(image, name, &value);
}

const struct function *image_variable(const struct image *image, const char *name)
{
	for (size_t i = 0; i < image->variable_count; i++) {
		if (!strcmp(image->variables[i].symbol, name))
			return &image->variables[i];
	}
	return NULL;
}

uint64_t need_symbol(const struct image *image, const char *name)
{
	uint64_t value;

	if (!image_symbol(image, name, &value))
		die("%s lacks %s; link it with libcallwake.a and callwake.ld", image->path, name);
	return value;
}

static int compare_functions(const void *left, const void *right)
{
	const struct function *a = left;
	const struct function *b = right;

	if (a->address != b->address)
		return compare_numbers(a->address, b->address);
	return a->rank - b->rank ?: strcmp(b->symbol, a->symbol);
}

/* GNU ld lists the hidden symbols that it has made local last, under a file without a name. */
static size_t find_first_global(const struct symbols *symbols)
{
	size_t first = symbols->count;

	for (size_t i = 0; i < symbols->count; i++) {
		GElf_Sym symbol;
		const char *name = read_symbol(symbols, i, &symbol);

		if (GELF_ST_TYPE(symbol.st_info) == STT_FILE)
			first = *name ? symbols->count : i;
	}
	return first;
}

/* Whether another section of code has some of the same addresses. */
static bool is_overlay(const struct image *image, size_t index)
{
	GElf_Shdr ours;
	GElf_Shdr other;

	if (!gelf_getshdr(elf_getscn(image->elf, index), &ours))
		return false;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(image->elf, section));) {
		if (elf_ndxscn(section) != index && gelf_getshdr(section, &other) &&
		    other.sh_flags & SHF_EXECINSTR && other.sh_addr && other.sh_size &&
		    other.sh_addr < ours.sh_addr + ours.sh_size &&
		    ours.sh_addr < other.sh_addr + other.sh_size)
			return true;
	}
	return false;
}

/* By a section's index. */
static GHashTable *find_overlays(const struct image *image)
{
	GHashTable *overlays = g_hash_table_new(NULL, NULL);

	for (Elf_Scn *section = NULL; (section = elf_nextscn(image->elf, section));) {
		if (is_overlay(image, elf_ndxscn(section)))
			g_hash_table_add(overlays, GSIZE_TO_POINTER(elf_ndxscn(section)));
	}
	return overlays;
}

static void read_functions(struct image *image)
{
	struct symbols symbols = symbols_of(image);
	size_t first_global = find_first_global(&symbols);
	g_autoptr(GArray) functions = array_new(struct function);
	g_autoptr(GArray) variables = array_new(struct function);
	g_autoptr(GArray) strays = array_new(struct stray);
	g_autoptr(GHashTable) overlays = find_overlays(image);
	const char *file = "";

	for (size_t i = 0; i < symbols.count; i++) {
		struct function function;
		bool is_in_overlay;
		GElf_Sym symbol;
		const char *name = read_symbol(&symbols, i, &symbol);
		int binding = GELF_ST_BIND(symbol.st_info);
		/* Other linkers leave those hidden. */
		bool global = binding != STB_LOCAL || i > first_global ||
			      GELF_ST_VISIBILITY(symbol.st_other) != STV_DEFAULT;

		if (GELF_ST_TYPE(symbol.st_info) == STT_FILE)
			file = mend_utf8(g_strdup(base_name(name)));
		if (GELF_ST_TYPE(symbol.st_info) == STT_OBJECT && symbol.st_shndx != SHN_UNDEF)
			*array_add(variables, struct function) = (struct function){
				.address = symbol.st_value,
				.size = symbol.st_size,
				.symbol = name,
				.is_global = global,
				.rank = global,
			};
		/* GCC gives a TrustZone entry no size, and ld gives its name to a veneer. */
		if (!symbol.st_size && g_str_has_prefix(name, SECURE_ENTRY_PREFIX))
			symbol.st_size = sizeof(uint64_t);
		if (GELF_ST_TYPE(symbol.st_info) != STT_FUNC || !symbol.st_size)
			continue;

		function = (struct function){
			.address = symbol.st_value,
			.size = symbol.st_size,
			.symbol = name,
			.file = global ? "" : file,
			.is_global = global,
			.has_variant_convention = symbol.st_other & image->inspector->variant_mark,
			.rank = 2 * (global && binding != STB_WEAK) + (*name != '_'),
		};
		demangle(&function);
		is_in_overlay = g_hash_table_contains(overlays, GSIZE_TO_POINTER(symbol.st_shndx));
		if (is_in_overlay || function.address < image->text_start ||
		    function.address >= image->text_end)
			*array_add(strays, struct stray) =
				(struct stray){ function, is_in_overlay };
		else
			g_array_append_val(functions, function);
	}
	if (!functions->len)
		die("%s has no functions between cw_text_start and cw_text_end", image->path);
	g_array_sort(variables, compare_functions);
	g_array_sort(functions, compare_functions);
	image->variables = g_array_steal(variables, &image->variable_count);
	image->functions = g_array_steal(functions, &image->function_count);
	image->strays = g_array_steal(strays, &image->stray_count);
}

static void find_isa(struct image *image)
{
	GElf_Ehdr header;

	if (!gelf_getehdr(image->elf, &header))
		die("%s is not an ELF file; the image comes first, then the log", image->path);
	if (header.e_ident[EI_DATA] != ELFDATA2LSB)
		die("%s is big-endian, and callwake knows only little-endian architectures",
		    image->path);
	image->word_size = gelf_fsize(image->elf, ELF_T_ADDR, 1, EV_CURRENT);
	image->word_mask = UINT64_MAX >> (64 - 8 * image->word_size);
	for (size_t i = 0; i < COUNT(isas); i++) {
		if (header.e_machine == isas[i].ops->elf_machine &&
		    isas[i].ops->is_microcontroller == (image->word_size == sizeof(uint32_t))) {
			image->isa = isas[i].ops;
			image->inspector = isas[i].inspector;
			return;
		}
	}
	die("%s is for an architecture that callwake does not know: it has no encoder for ELF "
	    "machine %u at %zu bits",
	    image->path, header.e_machine, 8 * image->word_size);
}

void image_open(struct image *image, const char *path)
{
	const void *build_id = NULL;
	ssize_t size;
	uint64_t id;

	*image = (struct image){ .path = path, .file = read_file(path) };
	elf_version(EV_CURRENT);
	/* libelf gets a copy, since it rewrites the headers of sections that it decompresses. */
	image->elf_bytes =
		memcpy(g_malloc(image->file.size + 1), image->file.data, image->file.size);
	image->elf = elf_memory(image->elf_bytes, image->file.size);
	find_isa(image);
	if (!image_symbol(image, "cw_text_start", &image->text_start) ||
	    !image_symbol(image, "cw_text_end", &image->text_end))
		die("%s was not linked with callwake: %s", path,
		    image->isa->is_microcontroller
			    ? "it needs the glue's linker flags, and a call of cw_start()"
			    : "its linker script must define cw_text_start and cw_text_end");

	size = dwelf_elf_gnu_build_id(image->elf, &build_id);
	image->build_id = (struct bytes){ (uint8_t *)build_id, size > 0 ? (size_t)size : 0 };
	image_symbol(image, "cw_return_trampoline", &image->return_trampoline);
	image_symbol(image, "cw_veneers", &image->veneers);
	image->is_gated = image_has_symbol(image, "cw_gate_trampoline");
	read_functions(image);
	if (image_symbol(image, "cw_image_id", &id))
		image->build_id =
			(struct bytes){ need_bytes(image, id + IMAGE_ID_OFFSET, IMAGE_ID_SIZE),
					IMAGE_ID_SIZE };
}

uint8_t *image_file_bytes(const struct image *image, uint64_t offset, uint64_t size)
{
	if (offset > image->file.size || size > image->file.size - offset)
		die("%s is cut short", image->path);
	return image->file.data + offset;
}

struct bytes image_section(const struct image *image, const char *name)
{
	size_t strings = 0;
	GElf_Shdr header;

	elf_getshdrstrndx(image->elf, &strings);
	for (Elf_Scn *section = NULL; (section = elf_nextscn(image->elf, section));) {
		if (gelf_getshdr(section, &header) && header.sh_type != SHT_NOBITS &&
		    !strcmp(elf_strptr(image->elf, strings, header.sh_name) ?: "", name))
			return (struct bytes){ image_file_bytes(image, header.sh_offset,
								header.sh_size),
					       header.sh_size };
	}
	return (struct bytes){ 0 };
}

struct bytes need_section(const struct image *image, const char *name)
{
	struct bytes section = image_section(image, name);

	if (!section.size)
		die("%s lacks %s; its linker script must INCLUDE callwake.ld", image->path, name);
	return section;
}

uint8_t *image_bytes(const struct image *image, uint64_t address, size_t size)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(image->elf, i, &segment); i++) {
		uint64_t offset = address - segment.p_vaddr;

		if (segment.p_type == PT_LOAD && offset <= segment.p_filesz &&
		    size <= segment.p_filesz - offset)
			return image_file_bytes(image, segment.p_offset + offset, size);
	}
	return NULL;
}

uint8_t *need_bytes(const struct image *image, uint64_t address, size_t size)
{
	uint8_t *bytes = image_bytes(image, address, size);

	if (!bytes)
		die("%s does not load the library's %zu bytes at 0x%lx", image->path, size,
		    address);
	return bytes;
}

const char *image_string(const struct image *image, uint64_t address)
{
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(image->elf, section));) {
		uint64_t offset;
		const char *text;

		if (!gelf_getshdr(section, &header) || header.sh_type != SHT_PROGBITS ||
		    (header.sh_flags & (SHF_ALLOC | SHF_WRITE)) != SHF_ALLOC ||
		    address - header.sh_addr >= header.sh_size)
			continue;
		offset = address - header.sh_addr;
		text = (const char *)image_file_bytes(image, header.sh_offset, header.sh_size) +
		       offset;
		return memchr(text, '\0', header.sh_size - offset) ? text : NULL;
	}
	return NULL;
}

/* The index of the first one above `address`. */
static size_t first_above(const struct function *all, size_t count, uint64_t address)
{
	size_t low = 0;

	while (low < count) {
		size_t middle = low + (count - low) / 2;

		if (all[middle].address <= address)
			low = middle + 1;
		else
			count = middle;
	}
	return low;
}

static const struct function *find_at(const struct function *all, size_t count, uint64_t address)
{
	size_t above = first_above(all, count, address);

	return above && address - all[above - 1].address < all[above - 1].size ? &all[above - 1]
									       : NULL;
}

const struct function *image_function_at(const struct image *image, uint64_t address)
{
	return find_at(image->functions, image->function_count, address);
}

const struct function *image_lesser_name(const struct image *image, const struct function *name)
{
	return name > image->functions && name[-1].address == name->address ? name - 1 : NULL;
}

const struct function *image_variable_at(const struct image *image, uint64_t address)
{
	return find_at(image->variables, image->variable_count, address);
}

const char *base_name(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

static const char *last_two_components(const char *path)
{
	const char *start = base_name(path);

	if (start > path)
		start--;
	while (start > path && start[-1] != '/')
		start--;
	return start + (*start == '/');
}

const char *unit_file(Dwarf_Die *unit)
{
	const char *path = dwarf_diename(unit);
	g_autofree char *file = NULL;

	if (!path)
		return NULL;
	/* rustc adds the name of a part of the crate. */
	file = g_strndup(path, (size_t)((strstr(path, "/@/") ?: strchr(path, '\0')) - path));
	return mend_utf8(g_strdup(last_two_components(file)));
}

static void name_unit(struct image *image, Dwarf_Die *unit)
{
	const char *file = unit_file(unit);
	Dwarf_Addr base;
	Dwarf_Addr start;
	Dwarf_Addr end;

	for (ptrdiff_t next = 0;
	     file && (next = dwarf_ranges(unit, next, &base, &start, &end)) > 0;) {
		/* GCC starts a function's range after its site. */
		const struct function *first = image_function_at(image, start);

		/* The linker leaves 0, or 1, as the start of code that it dropped. */
		if (start < image->text_start || start <= 1)
			continue;
		for (size_t i = first_above(image->functions, image->function_count,
					    (first ? first->address : start) - 1);
		     i < image->function_count && image->functions[i].address < end; i++) {
			if (!image->functions[i].is_folded)
				image->functions[i].file = file;
		}
	}
}

/* GCC's LTO puts all code in one unit, whose definitions lead back to those of the sources. */
static void name_source(struct function *function)
{
	Dwarf_Die die = function->definition;
	Dwarf_Attribute attribute;
	Dwarf_Die unit;

	if (!die.addr || strcmp(function->file, "<artificial>") != 0)
		return;
	for (int hops = 0; hops < MAX_ORIGINS; hops++)
		dwarf_formref_die(dwarf_attr(&die, DW_AT_abstract_origin, &attribute), &die);
	if (dwarf_diecu(&die, &unit, NULL, NULL))
		function->file = unit_file(&unit) ?: "";
}

/* Without debug information, only static functions know their file. */
void image_find_files(struct image *image)
{
	Dwarf_Die unit;

	image->dwarf = open_debug_information(image);
	find_definitions(image);
	for (Dwarf_CU *cu = NULL; next_unit(image, &cu, &unit);)
		name_unit(image, &unit);
	for (size_t i = 0; i < image->function_count; i++)
		name_source(&image->functions[i]);
	find_shared_names(image);
}
