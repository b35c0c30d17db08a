/*
 * alternative.h: chooses between two sequences of instructions at boot, by what the CPU can do.
 *
 *   CW_ALTERNATIVE_BEGIN            in C:  asm(CW_ALTERNATIVE("usual", FEATURE, "other"))
 *   usual instructions
 *   CW_ALTERNATIVE_IF(FEATURE)
 *   other instructions
 *   CW_ALTERNATIVE_END
 *
 * A feature is a number of your own, from 0 to 63. Both sequences have the same size. The other one
 * is assembled elsewhere, so it must not refer to anything outside itself by distance.
 */
#ifndef CALLWAKE_ALTERNATIVE_H
#define CALLWAKE_ALTERNATIVE_H

/* They lay out a struct cw_alternative. */
/* clang-format off */
#define CW_ALTERNATIVE_BEGIN 761:
#define CW_ALTERNATIVE_IF(feature) \
	762: .pushsection cw_alternatives, "a"; .balign 4; \
	.4byte 761b - .; .byte feature, 762b - 761b, 764f - 763f, 0; 763:
#define CW_ALTERNATIVE_END 764: .popsection
/* clang-format on */

#ifndef __ASSEMBLER__

#include <callwake/base.h>

#define CW_AS_TEXT(...)		 #__VA_ARGS__ "\n"
#define CW_EXPANDED_AS_TEXT(...) CW_AS_TEXT(__VA_ARGS__)

#define CW_ALTERNATIVE(usual, feature, other)                            \
	CW_EXPANDED_AS_TEXT(CW_ALTERNATIVE_BEGIN)                        \
	usual "\n" CW_EXPANDED_AS_TEXT(CW_ALTERNATIVE_IF(feature)) other \
		"\n" CW_EXPANDED_AS_TEXT(CW_ALTERNATIVE_END)

CW_BEGIN_DECLS

struct cw_port;

/*
 * Puts the other sequence in place for each feature whose bit is set. Call it before cw_start(),
 * while no other CPU runs the image. The port only tells how to write the text, and may be NULL
 * while that is writable.
 */
int cw_apply_alternatives(const struct cw_port *port, uint64_t features);

CW_END_DECLS

#endif
#endif
