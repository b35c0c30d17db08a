/* words.c: reads and reorders tables of addresses, in ELF files of either width. */
#include <glib.h>
#include <string.h>

#include "base/message.h"
#include "image/words.h"

struct word_table {
	const struct image *image;
	uint64_t address;
	size_t count;
};

/* The index of the word at `address`. It is `count` or more for a word outside the table. */
static uint64_t index_at(const struct word_table *table, uint64_t address)
{
	return (address - table->address) / table->image->word_size;
}

static uint8_t *table_bytes(const struct word_table *table)
{
	const struct image *image = table->image;
	uint8_t *bytes = image_bytes(image, table->address, table->count * image->word_size);

	if (!bytes)
		die("%s does not load its table at 0x%lx", image->path, table->address);
	return bytes;
}

bool image_is_relocatable(const struct image *image)
{
	return image_section(image, ".rela.dyn").size || image_section(image, ".relr.dyn").size;
}

static bool is_loaded(Elf_Scn *section)
{
	GElf_Shdr header;

	return gelf_getshdr(section, &header) && header.sh_flags & SHF_ALLOC;
}

/* The loader's own relocations, and those of --emit-relocs for sections that are loaded. */
static Elf_Scn *next_relocations(const struct image *image, Elf_Scn *section, GElf_Shdr *header)
{
	while ((section = elf_nextscn(image->elf, section))) {
		if (gelf_getshdr(section, header) && header->sh_type == SHT_RELA &&
		    (is_loaded(section) || is_loaded(elf_getscn(image->elf, header->sh_info))))
			break;
	}
	return section;
}

void image_words(const struct image *image, uint64_t *words, uint64_t address, size_t count)
{
	const struct word_table table = { image, address, count };
	const uint8_t *bytes = table_bytes(&table);
	GElf_Shdr header;
	GElf_Rela entry;

	for (size_t i = 0; i < count; i++)
		words[i] = cw_insn_read(bytes + i * image->word_size, image->word_size);
	for (Elf_Scn *section = NULL; (section = next_relocations(image, section, &header));) {
		Elf_Data *data = is_loaded(section) ? elf_getdata(section, NULL) : NULL;

		for (int i = 0; gelf_getrela(data, i, &entry); i++) {
			if (GELF_R_TYPE(entry.r_info) && !GELF_R_SYM(entry.r_info) &&
			    index_at(&table, entry.r_offset) < count)
				words[index_at(&table, entry.r_offset)] =
					(uint64_t)entry.r_addend & image->word_mask;
		}
	}
}

/* A relocation's first field is the address that it applies to. */
static void permute_relocations(const struct word_table *table, const size_t *places)
{
	const struct image *image = table->image;
	size_t entry_size = gelf_fsize(image->elf, ELF_T_RELA, 1, EV_CURRENT);
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; (section = next_relocations(image, section, &header));) {
		uint8_t *entries = image_file_bytes(image, header.sh_offset, header.sh_size);

		for (size_t at = 0; at + entry_size <= header.sh_size; at += entry_size) {
			uint64_t index =
				index_at(table, cw_insn_read(entries + at, image->word_size));
			uint64_t moved;

			if (index >= table->count)
				continue;
			moved = table->address + places[index] * image->word_size;
			memcpy(entries + at, &moved, image->word_size);
		}
	}
}

/* Where packed relocations say whether one word is to be relocated. */
struct packed_bit {
	bool is_set;
	uint8_t *byte; /* NULL if no bitmap covers the word */
	uint8_t mask;
};

/* An even entry is the address of a word. An odd one is a bitmap of the words that come next. */
static struct packed_bit *find_packed_bits(const struct word_table *table)
{
	struct bytes entries = image_section(table->image, ".relr.dyn");
	struct packed_bit *bits = g_new0(struct packed_bit, table->count);
	size_t word_size = table->image->word_size;
	uint64_t next = 0;

	for (size_t at = 0; at + word_size <= entries.size; at += word_size) {
		uint64_t entry = cw_insn_read(entries.data + at, word_size);

		if (entry % 2 == 0) {
			if (index_at(table, entry) < table->count)
				bits[index_at(table, entry)].is_set = true;
			next = entry + word_size;
			continue;
		}
		for (unsigned bit = 1; bit < 8 * word_size; bit++, next += word_size) {
			uint64_t index = index_at(table, next);

			if (index < table->count && !bits[index].is_set)
				bits[index] = (struct packed_bit){
					.is_set = entry >> bit & 1,
					.byte = entries.data + at + bit / 8,
					.mask = (uint8_t)(1 << bit % 8),
				};
		}
	}
	return bits;
}

static void permute_packed_relocations(const struct word_table *table, const size_t *places)
{
	g_autofree struct packed_bit *bits = find_packed_bits(table);

	for (size_t i = 0; i < table->count; i++) {
		const struct packed_bit *place = &bits[places[i]];

		if (place->is_set == bits[i].is_set)
			continue;
		if (!place->byte)
			die("cannot reorder the table at 0x%lx; link %s without packed relocations",
			    table->address, table->image->path);
		*place->byte ^= place->mask;
	}
}

void image_permute_words(const struct image *image, uint64_t address, const size_t *places,
			 size_t count)
{
	const struct word_table table = { image, address, count };
	size_t word_size = image->word_size;
	uint8_t *bytes = table_bytes(&table);
	uint8_t *moved = g_malloc_n(count, word_size);

	for (size_t i = 0; i < count; i++)
		memcpy(moved + places[i] * word_size, bytes + i * word_size, word_size);
	memcpy(bytes, moved, count * word_size);
	g_free(moved);
	permute_relocations(&table, places);
	permute_packed_relocations(&table, places);
}
