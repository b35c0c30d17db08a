/* image.c: what the linker laid out, and the room that `callwake prepare` fills. */
#include <callwake/config.h>
#include <callwake/isa.h>

#include "base/image.h"

extern const char cw_text_start[], cw_text_end[];

#if CW_MICROCONTROLLER
/*
 * What callwake.ld has room for elsewhere lies in ordinary sections, so that the firmware's linker
 * script can stay as it is. `callwake prepare` fills all this in, the id from a hash of the image.
 */
const struct cw_site_counts cw_site_counts;
const uint32_t cw_image_id[] = { 4, 8, 3, 0x554e47, 0, 0 }; /* an ELF note of a GNU build id */
#if CW_BARE_GATES
uint8_t cw_gates[CW_MAX_GATES];
#define cw_sites_start NULL
#else
__attribute__((section(".data.cw_sites_start"))) struct cw_site cw_sites_start[CW_MAX_GATES];
#endif

static const struct cw_names no_names = { .magic = CW_NAMES_MAGIC };

#define cw_jumps_start	  NULL
#define cw_jumps_end	  NULL
#define cw_names_start	  (CW_NAMES ? &no_names : NULL)
#define cw_build_id_start cw_image_id
#define cw_build_id_end	  (cw_image_id + sizeof(cw_image_id) / sizeof(*cw_image_id))
#define STARTUP_SECTION	  ".rodata.cw_startup_start"
#else
extern struct cw_site cw_sites_start[];
extern const uintptr_t cw_jumps_start[], cw_jumps_end[];
extern const char cw_names_start[];
extern const uint32_t cw_build_id_start[], cw_build_id_end[];

__attribute__((section(".cw_sites"))) struct cw_site_counts cw_site_counts;

#define STARTUP_SECTION ".cw_startup"
#endif

#if CW_CONSOLE
/* The room for the commands of `callwake prepare -c`. */
__attribute__((section(STARTUP_SECTION))) const char cw_startup_start[CW_STARTUP_SIZE] = "";
#else
#define cw_startup_start ""
#endif

/* Tells callwake.ld to leave no room for names, and `callwake prepare` to write none. */
#if !CW_NAMES || CW_MICROCONTROLLER
__asm__(".globl cw_names_left_out\n"
	".hidden cw_names_left_out\n"
	".set cw_names_left_out, 1");
#endif

/* It is linked only if the firmware's script asks for it. */
extern const char cw_veneers[] __attribute__((weak, visibility("hidden")));

#if CW_PROBES
#define AS_TEXT(number)	  #number
#define ROOM(slots, size) ".zero " AS_TEXT(slots) " * " AS_TEXT(size) "\n"

/* C has no way to ask for room that can be executed. */
__asm__(".pushsection .text.cw_probe_slots, \"ax\"\n"
	".balign 8\n"
	".globl cw_probe_slots\n"
	".hidden cw_probe_slots\n"
	".type cw_probe_slots, %object\n"
	"cw_probe_slots:\n" ROOM(CW_PROBE_SLOTS,
				 CW_PROBE_SLOT_SIZE) ".size cw_probe_slots, . - cw_probe_slots\n"
						     ".popsection");
extern const char cw_probe_slots[] __attribute__((visibility("hidden")));
#endif

const struct cw_image cw_image = {
	.text_start = cw_text_start,
	.text_end = cw_text_end,
	.sites = cw_sites_start,
	.jumps_start = cw_jumps_start,
	.jumps_end = cw_jumps_end,
	.names = (const struct cw_names *)cw_names_start,
	.startup_commands = cw_startup_start,
	.build_id_start = cw_build_id_start,
	.build_id_end = cw_build_id_end,
#if CW_PROBES
	.probe_slots = cw_probe_slots,
#endif
#if CW_MODULES
	.veneers = cw_veneers,
#endif
};
