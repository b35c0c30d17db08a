/* site.c: decides from a function's first bytes whether it can be hooked. */
#include "format/site.h"

/* The bytes that an architecture reads to recognise a landing pad. */
#define LANDING_PAD_MAX 4

static bool is_in_reach(const struct cw_site_context *context, uintptr_t saver)
{
	const struct cw_isa_ops *isa = context->isa;
	cw_insn insn;

	for (unsigned which = 0; which < CW_TRAMPOLINES; which++) {
		if (!isa->call(saver + isa->saver_size, context->trampolines, which, &insn))
			return false;
	}
	return !isa->saver_size || isa->saver(saver, context->trampolines, &insn);
}

enum cw_site_verdict cw_site_check(const struct cw_site_context *context, uintptr_t function,
				   const uint8_t *code, size_t size, size_t *landing_pad)
{
	const struct cw_isa_ops *isa = context->isa;
	cw_insn pointer = cw_insn_read(code - CW_POINTER_SIZE, CW_POINTER_SIZE);
	bool is_armed = pointer && pointer == context->nobody;
	size_t pad = size >= LANDING_PAD_MAX ? isa->landing_pad(code) : 0;
	size_t end = pad + isa->saver_size + isa->insn_size;
	/* An armed site has its LR-saver already. */
	size_t nops = is_armed ? pad + isa->saver_size : pad;

	*landing_pad = pad;
	if (size < end || !isa->is_padding(code + nops, end - nops))
		return CW_SITE_LACKS_NOPS;
	if (!pointer)
		return CW_SITE_WITHDRAWN;
	if (!is_armed && !isa->is_padding(code - CW_POINTER_SIZE, CW_POINTER_SIZE))
		return CW_SITE_LACKS_POINTER;
	if (!isa->is_aligned(function))
		return CW_SITE_MISALIGNED;
	if (context->trampolines && !is_in_reach(context, function + pad))
		return CW_SITE_OUT_OF_REACH;
	return CW_SITE_USABLE;
}
