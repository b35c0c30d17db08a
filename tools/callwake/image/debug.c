/* debug.c: opens an image's debug information, wherever it is kept. */
#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <glib.h>
#include <string.h>
#include <unistd.h>

#include "base/array.h"
#include "base/message.h"
#include "image/image.h"

const char *debug_link(const struct image *image)
{
	GElf_Word crc;

	return dwelf_elf_gnu_debuglink(image->elf, &crc);
}

static bool is_same_build(const struct image *image, Dwarf *dwarf)
{
	const void *ours = NULL;
	const void *theirs = NULL;
	ssize_t size = dwelf_elf_gnu_build_id(image->elf, &ours);

	return dwelf_elf_gnu_build_id(dwarf_getelf(dwarf), &theirs) == size &&
	       (size <= 0 || !memcmp(ours, theirs, (size_t)size));
}

/* libdw looks for .dwo files from the folder of its descriptor, which therefore stays open. */
static Dwarf *open_file(const struct image *image, const char *path)
{
	int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	Dwarf *dwarf = file < 0 ? NULL : dwarf_begin(file, DWARF_C_READ);

	if (dwarf && is_same_build(image, dwarf))
		return dwarf;
	dwarf_end(dwarf);
	if (file >= 0)
		close(file);
	return NULL;
}

static bool is_split(const struct image *image)
{
	return image_section(image, ".debug_addr").size;
}

Dwarf *open_debug_information(const struct image *image)
{
	static const char *const folders[] = { ".", ".debug" };
	g_autofree char *folder = g_path_get_dirname(image->path);
	Dwarf *dwarf = is_split(image) ? open_file(image, image->path) : NULL;
	const char *link = debug_link(image);

	dwarf = dwarf ?: dwarf_begin_elf(image->elf, DWARF_C_READ, NULL);
	if (!dwarf && image_section(image, ".debug_info").size)
		warn("cannot read the debug information of %s; if it is compressed, use zlib",
		     image->path);
	for (size_t i = 0; link && !dwarf && i < COUNT(folders); i++) {
		g_autofree char *path = g_build_filename(folder, folders[i], link, NULL);

		dwarf = open_file(image, path);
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
