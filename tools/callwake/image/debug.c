/* debug.c: opens an image's debug information, wherever it is kept. */
#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <glib.h>
#include <unistd.h>
#include <zlib.h>

#include "base/array.h"
#include "base/message.h"
#include "image/image.h"

const char *debug_link(const struct image *image)
{
	GElf_Word crc;

	return dwelf_elf_gnu_debuglink(image->elf, &crc);
}

/* libdw looks for .dwo files from the folder of its descriptor, which therefore stays open. */
static Dwarf *open_file(const char *path)
{
	int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	Dwarf *dwarf = file < 0 ? NULL : dwarf_begin(file, DWARF_C_READ);

	if (!dwarf && file >= 0)
		close(file);
	return dwarf;
}

/* The link's checksum tells the file of another build, even where neither has a build id. */
static bool is_linked_file(const struct image *image, const char *path)
{
	g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, NULL);
	GElf_Word crc;

	return file && dwelf_elf_gnu_debuglink(image->elf, &crc) &&
	       crc == crc32_z(0, (const Bytef *)g_mapped_file_get_contents(file),
			      g_mapped_file_get_length(file));
}

static bool is_split(const struct image *image)
{
	return image_section(image, ".debug_addr").size;
}

Dwarf *open_debug_information(const struct image *image)
{
	static const char *const folders[] = { ".", ".debug" };
	g_autofree char *folder = g_path_get_dirname(image->path);
	Dwarf *dwarf = is_split(image) ? open_file(image->path) : NULL;
	const char *link = debug_link(image);

	dwarf = dwarf ?: dwarf_begin_elf(image->elf, DWARF_C_READ, NULL);
	if (!dwarf && image_section(image, ".debug_info").size)
		warn("cannot read the debug information of %s; if it is compressed, use zlib",
		     image->path);
	for (size_t i = 0; link && !dwarf && i < COUNT(folders); i++) {
		g_autofree char *path = g_build_filename(folder, folders[i], link, NULL);

		if (g_file_test(path, G_FILE_TEST_IS_REGULAR) && is_linked_file(image, path))
			dwarf = open_file(path);
	}
	return dwarf;
}

bool next_unit(const struct image *image, Dwarf_CU **cu, Dwarf_Die *unit)
{
	Dwarf_Die split;

	if (!image->dwarf || dwarf_get_units(image->dwarf, *cu, cu, NULL, NULL, unit, &split))
		return false;
	if (split.addr && dwarf_tag(&split) == DW_TAG_compile_unit)
		*unit = split;
	return true;
}
