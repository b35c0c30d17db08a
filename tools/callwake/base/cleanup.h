/* cleanup.h: undoes what must not outlive the tool, however it ends. */
#ifndef BASE_CLEANUP
#define BASE_CLEANUP

/* Calls it at exit, and in the handler of a signal that ends the tool. There is room for three. */
void on_stop(void (*cleaner)(void));

#endif
