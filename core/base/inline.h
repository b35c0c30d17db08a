/* inline.h: for the few functions whose inlining is not left to the compiler. */
#ifndef CW_BASE_INLINE_H
#define CW_BASE_INLINE_H

/* For a step that runs for each site or each call. It is inlined, or at -Os, shared. */
#ifdef __OPTIMIZE_SIZE__
#define CW_HOT		  __attribute__((noinline, unused))
#define CW_HOT_IS_INLINED 0
#else
#define CW_HOT		  inline __attribute__((always_inline))
#define CW_HOT_IS_INLINED 1
#endif

/* For a function that folds to almost nothing, which a compiler cannot always foresee. */
#define CW_FOLDS inline __attribute__((always_inline))

#endif
