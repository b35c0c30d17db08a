/*
 * orders.h: comes before each file of the library. It makes every memory order a question to the
 * model, so that one build can show what happens when any one barrier is taken away.
 */
int model_order(int order, const char *file, int line);

#undef __ATOMIC_ACQUIRE
#undef __ATOMIC_RELEASE
#undef __ATOMIC_ACQ_REL
#undef __ATOMIC_SEQ_CST

#define __ATOMIC_ACQUIRE model_order(2, __FILE__, __LINE__)
#define __ATOMIC_RELEASE model_order(3, __FILE__, __LINE__)
#define __ATOMIC_ACQ_REL model_order(4, __FILE__, __LINE__)
#define __ATOMIC_SEQ_CST model_order(5, __FILE__, __LINE__)
