/* chain.c: names the links of a chain, and finds where each one's frame begins. */
#include <dwarf.h>
#include <stdlib.h>

#include "base/array.h"
#include "model/chain.h"

static Dwarf_Frame *unwind_rule(const struct image *image, uint64_t address)
{
	static Dwarf_CFI *loaded;
	Dwarf_CFI *debug = image->dwarf ? dwarf_getcfi(image->dwarf) : NULL;
	Dwarf_Frame *frame = NULL;

	loaded = loaded ?: dwarf_getcfi_elf(image->elf);
	if (!debug || dwarf_cfi_addrframe(debug, address, &frame))
		dwarf_cfi_addrframe(loaded, address, &frame);
	return frame;
}

/* Most compilers put the record at the top of a frame. GCC on AArch64 puts it at the bottom. */
static uint64_t bytes_above_record(const struct image *image, uint64_t address)
{
	Dwarf_Frame *frame = unwind_rule(image, address);
	uint64_t bytes = 2 * image->word_size;
	Dwarf_Op room[3];
	Dwarf_Op *rule;
	size_t length;

	if (frame &&
	    !dwarf_frame_register(frame, image->inspector->frame_pointer, room, &rule, &length) &&
	    length == 2 && rule[0].atom == DW_OP_call_frame_cfa &&
	    rule[1].atom == DW_OP_plus_uconst)
		bytes = -rule[1].number;
	free(frame);
	return bytes;
}

GArray *calls_of_chain(const struct dump *dump, const struct peak *peak, size_t chain)
{
	const struct image *image = dump->image;
	bool has_records = peak->is.chains[chain].flags & CW_CHAIN_HAS_RECORDS;
	GArray *calls = array_new(struct chained_call);
	uint64_t below = peak->is.end - peak->is.size;
	bool is_first = true;

	array_for_each(struct cw_link, link, peak->links[chain]) {
		uint64_t address = (dump_address(dump, link->what, 0) &
				    ~(uint64_t)image->inspector->code_bit) -
				   1;
		const struct function *function = dump_function(
			dump, link->times ? dump_function_at(dump, address, AT_THE_END)
					  : dump_nameless(dump));
		struct chained_call *last =
			calls->len ? array_at(calls, struct chained_call, calls->len - 1) : NULL;
		uint64_t above = link->amount ?: peak->is.end;
		unsigned times = MAX(link->times, 1);

		if (has_records && !is_first && link->amount)
			above += bytes_above_record(image, address);
		above = link->times ? MAX(MIN(above, peak->is.end), below) : below;
		/* A function that masks may be on the shadow stack too, and is still one call. */
		if (last && calls->len == 1 && !has_records && last->function == function &&
		    !g_array_index(peak->links[chain], struct cw_link, 0).amount)
			times--;
		if (last && calls->len > 1 && last->function == function) {
			last->times += times;
			last->bytes += above - below;
		} else if (times)
			*array_add(calls, struct chained_call) =
				(struct chained_call){ function, times, above - below };
		below = above;
		is_first = false;
	}
	return calls;
}
