/* module_elf.c: copies a module's ELF file into a slot and links it, trusting none of its bytes. */
#include <elf.h>
#include <string.h>

#include "module.h"

#define HEADER_MAGIC 0x316d7763 /* "cwm1" */

struct load {
	const char *file;
	size_t file_size;
	const struct k_slot *slot;
	uint64_t dynamic[DT_JMPREL + 1];
};

static int malformed(const char *what)
{
	return cw_fail(CW_EINVAL, "the module is malformed: %s", what);
}

static bool fits(uint64_t offset, uint64_t size, uint64_t limit)
{
	return offset <= limit && size <= limit - offset;
}

static int check_in_file(const struct load *load, uint64_t offset, uint64_t size)
{
	if (fits(offset, size, load->file_size))
		return 0;
	return cw_fail(CW_EINVAL, "the module is cut short, at %lu bytes", load->file_size);
}

/* NULL unless that lies in the slot's data, aligned. */
static void *in_data(const struct load *load, uint64_t offset, uint64_t size, size_t alignment)
{
	if (offset < K_MODULE_TEXT_SIZE || !fits(offset, size, K_MODULE_SIZE) || offset % alignment)
		return NULL;
	return (char *)load->slot->start + offset;
}

static int read_header(const struct load *load, Elf64_Ehdr *header)
{
	int error;

	if (load->file_size < SELFMAG || memcmp(load->file, ELFMAG, SELFMAG) != 0)
		return cw_fail(CW_EINVAL, "that is not an ELF file");
	error = check_in_file(load, 0, sizeof(*header));
	if (error)
		return error;

	memcpy(header, load->file, sizeof(*header));
	if (header->e_ident[EI_CLASS] != ELFCLASS64 || header->e_ident[EI_DATA] != ELFDATA2LSB ||
	    header->e_machine != K_ELF_MACHINE)
		return cw_fail(CW_EINVAL, "the module is for another architecture");
	if (header->e_type != ET_DYN || header->e_phentsize != sizeof(Elf64_Phdr))
		return cw_fail(CW_EINVAL, "that is no module; build one with `make module`");
	/* The section headers come last, so they show whether the file is whole. */
	error = check_in_file(load, header->e_shoff, header->e_shnum * sizeof(Elf64_Shdr));
	return error ?: check_in_file(load, header->e_phoff, header->e_phnum * sizeof(Elf64_Phdr));
}

static int copy_segment(const struct load *load, const Elf64_Phdr *segment)
{
	char *to = in_data(load, segment->p_vaddr, segment->p_memsz, 1);

	if (segment->p_flags & PF_X) {
		bool in_text = fits(segment->p_vaddr, segment->p_memsz, K_MODULE_TEXT_SIZE);

		to = in_text ? (char *)load->slot->alias + segment->p_vaddr : NULL;
	}
	if (!to || segment->p_filesz > segment->p_memsz)
		return malformed("a segment is out of place");
	if (check_in_file(load, segment->p_offset, segment->p_filesz))
		return CW_EINVAL;

	memcpy(to, load->file + segment->p_offset, segment->p_filesz);
	memset(to + segment->p_filesz, 0, segment->p_memsz - segment->p_filesz);
	return 0;
}

static int read_dynamic(struct load *load, const Elf64_Phdr *segment)
{
	const Elf64_Dyn *entries =
		in_data(load, segment->p_vaddr, segment->p_memsz, sizeof(uint64_t));

	if (!entries)
		return malformed("its dynamic section is out of place");
	for (size_t i = 0; i < segment->p_memsz / sizeof(*entries); i++) {
		if ((uint64_t)entries[i].d_tag < K_COUNT(load->dynamic))
			load->dynamic[entries[i].d_tag] = entries[i].d_un.d_val;
	}
	return 0;
}

static int read_segments(struct load *load, const Elf64_Ehdr *header)
{
	int error = 0;

	for (size_t i = 0; i < header->e_phnum && !error; i++) {
		Elf64_Phdr segment;

		memcpy(&segment, load->file + header->e_phoff + i * sizeof(segment),
		       sizeof(segment));
		if (segment.p_type == PT_LOAD)
			error = copy_segment(load, &segment);
		else if (segment.p_type == PT_DYNAMIC)
			error = read_dynamic(load, &segment);
	}
	return error;
}

static int resolve(const struct load *load, uint64_t index, uintptr_t *address)
{
	uint64_t strings_size = load->dynamic[DT_STRSZ];
	const char *strings = in_data(load, load->dynamic[DT_STRTAB], strings_size, 1);
	const Elf64_Sym *symbol = in_data(load, load->dynamic[DT_SYMTAB] + index * sizeof(*symbol),
					  sizeof(*symbol), sizeof(uint64_t));

	if (!symbol || !strings || symbol->st_name >= strings_size || strings[strings_size - 1])
		return malformed("a symbol is out of place");
	if (symbol->st_shndx != SHN_UNDEF) {
		*address = load->slot->start + symbol->st_value;
		return 0;
	}
	*address = cw_lookup(strings + symbol->st_name);
	if (*address || ELF64_ST_BIND(symbol->st_info) == STB_WEAK)
		return 0;
	return cw_fail(CW_ENOMATCH, "the module needs %s, which is no global symbol of the image",
		       strings + symbol->st_name);
}

static int relocate_one(const struct load *load, const Elf64_Rela *relocation)
{
	static const uint32_t by_symbol[] = { K_RELOCATIONS_BY_SYMBOL };
	void *word = in_data(load, relocation->r_offset, sizeof(uintptr_t), 1);
	uint32_t type = ELF64_R_TYPE(relocation->r_info);
	uintptr_t address = load->slot->start;
	bool known = type == K_RELOCATION_RELATIVE;
	int error = 0;

	for (size_t i = 0; i < K_COUNT(by_symbol); i++) {
		if (type == by_symbol[i]) {
			known = true;
			error = resolve(load, ELF64_R_SYM(relocation->r_info), &address);
		}
	}
	if (!known || !word)
		return malformed("a relocation is of an unknown type or out of place");
	address += (uintptr_t)relocation->r_addend;
	memcpy(word, &address, sizeof(address));
	return error;
}

static int relocate(const struct load *load, uint64_t offset, uint64_t size)
{
	const Elf64_Rela *relocations = in_data(load, offset, size, sizeof(uint64_t));
	int error = 0;

	if (size && !relocations)
		return malformed("its relocations are out of place");
	for (size_t i = 0; i < size / sizeof(*relocations) && !error; i++)
		error = relocate_one(load, &relocations[i]);
	return error;
}

static int check_module_header(const struct load *load, const struct k_module_header *header)
{
	if (!header || header->magic != HEADER_MAGIC || header->name[CW_NAME_SIZE - 1])
		return malformed("it has no header");
	if (header->text_size > K_MODULE_TEXT_SIZE || header->init >= header->text_size ||
	    header->exit >= header->text_size ||
	    !in_data(load, header->sites_start, header->sites_end - header->sites_start,
		     sizeof(uint64_t)) ||
	    !in_data(load, header->names, header->names_size, 1))
		return malformed("its header points outside it");
	if (header->jumps_size)
		return cw_fail(CW_EUNSUPPORTED, "a module cannot have static keys or static calls");
	return 0;
}

int k_module_link(const struct k_slot *slot, const void *file, size_t size,
		  struct k_module_header *module)
{
	struct load load = { file, size, slot, { 0 } };
	const struct k_module_header *found;
	Elf64_Ehdr header = { 0 };
	int error;

	/* Nothing of the last tenant may pass for part of this one. */
	memset((char *)slot->start + K_MODULE_TEXT_SIZE, 0, K_MODULE_SIZE - K_MODULE_TEXT_SIZE);
	error = read_header(&load, &header) ?: read_segments(&load, &header);
	error = error ?: relocate(&load, load.dynamic[DT_RELA], load.dynamic[DT_RELASZ]);
	error = error ?: relocate(&load, load.dynamic[DT_JMPREL], load.dynamic[DT_PLTRELSZ]);
	if (error)
		return error;

	found = in_data(&load, header.e_entry, sizeof(*found), sizeof(uint64_t));
	error = check_module_header(&load, found);
	if (!error)
		*module = *found;
	return error;
}

int k_module_add_to_tracer(const struct k_slot *slot, const struct k_module_header *header)
{
	const struct cw_module module = {
		.name = header->name,
		.start = slot->start,
		.text_size = header->text_size,
		.size = K_MODULE_SIZE,
		.alias = slot->alias,
		.veneers = slot->start,
		.sites = (uintptr_t *)(slot->start + header->sites_start),
		.site_count = (header->sites_end - header->sites_start) / sizeof(uintptr_t),
		.names = (const struct cw_names *)(slot->start + header->names),
		.names_size = header->names_size,
	};

	return cw_module_add(&module);
}
