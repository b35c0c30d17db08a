/*
 * microcontroller.ld: all that callwake adds to a microcontroller's link. Give it with -T, beside
 * the firmware's own script, which stays as it is. That script may define these two symbols itself,
 * around at most 8 MiB, if it has more code than .text.
 */
PROVIDE(cw_text_start = ADDR(.text));
PROVIDE(cw_text_end = ADDR(.text) + SIZEOF(.text));

/* The compiler's table of sites would take flash and RAM; see <callwake/first.h>. */
SECTIONS {
	/DISCARD/ : { *(.cw_first) *(.cw_listed_size) *(__patchable_function_entries) }
}
