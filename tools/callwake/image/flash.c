/* flash.c: a microcontroller's reset vector, and its image's id. */
#include <glib.h>
#include <string.h>

#include "base/message.h"
#include "image/flash.h"

#define RESET_VECTOR 4 /* its offset in the table, after the first stack pointer */

static bool is_handler(const struct image *image, uint64_t vector)
{
	const struct function *function = image_function_at(image, vector);

	/* Start-up code in assembly may have no size, and so be no function that is known. */
	return vector % 2 && vector > image->text_start && vector < image->text_end &&
	       (!function || function->address == vector - 1);
}

/* The table has no fixed name, but it begins a section, and no code comes before it. */
static uint8_t *find_reset_vector(const struct image *image)
{
	uint8_t *found = NULL;
	uint64_t lowest = UINT64_MAX;
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(image->elf, section));) {
		uint8_t *vector;

		if (!gelf_getshdr(section, &header) || !(header.sh_flags & SHF_ALLOC) ||
		    header.sh_size < RESET_VECTOR + sizeof(uint32_t) || header.sh_addr > lowest)
			continue;
		vector = image_bytes(image, header.sh_addr + RESET_VECTOR, sizeof(uint32_t));
		if (vector && is_handler(image, cw_insn_read(vector, sizeof(uint32_t)))) {
			found = vector;
			lowest = header.sh_addr;
		}
	}
	if (!found)
		die("%s has no section that begins with a vector table; its linker script must KEEP "
		    "that table",
		    image->path);
	return found;
}

void close_gates_at_reset(const struct image *image)
{
	uint64_t reset;
	uint8_t *vector;
	uint8_t *entry;
	uint32_t ours;

	if (!image_symbol(image, "cw_reset", &reset)) {
		if (!image_has_symbol(image, "cw_close_gates"))
			die("the start-up code of %s must call cw_close_gates() once it has set sp "
			    "and gp, or a gated function could go by junk in RAM",
			    image->path);
		return;
	}
	vector = find_reset_vector(image);
	ours = (uint32_t)reset | image->inspector->code_bit;
	if (!memcmp(vector, &ours, sizeof(ours)))
		return;
	/* A debugger that loads the image starts it at the file's entry, and not by the vector. */
	entry = image_file_bytes(image, offsetof(Elf32_Ehdr, e_entry), sizeof(ours));
	if (!memcmp(entry, vector, sizeof(ours)))
		memcpy(entry, &ours, sizeof(ours));
	memcpy(need_bytes(image, need_symbol(image, "cw_reset_handler"), sizeof(ours)), vector,
	       sizeof(ours));
	memcpy(vector, &ours, sizeof(ours));
}

/* Another choice of gates moves no address, so it keeps the id, and earlier dumps still open. */
void write_image_id(const struct image *image)
{
	g_autoptr(GChecksum) hash = g_checksum_new(G_CHECKSUM_SHA1);
	uint8_t digest[20];
	size_t size = sizeof(digest);
	GElf_Phdr segment;

	need_symbol(image, "cw_image_id");
	if (cw_insn_read(image->build_id.data, IMAGE_ID_SIZE))
		return;
	for (int i = 0; gelf_getphdr(image->elf, i, &segment); i++) {
		if (segment.p_type == PT_LOAD)
			g_checksum_update(
				hash, image_file_bytes(image, segment.p_offset, segment.p_filesz),
				(gssize)segment.p_filesz);
	}
	g_checksum_get_digest(hash, digest, &size);
	memcpy(image->build_id.data, digest, IMAGE_ID_SIZE);
}
