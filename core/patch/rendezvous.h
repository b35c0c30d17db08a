/* rendezvous.h: changes the text while every other CPU is parked. */
#ifndef CW_PATCH_RENDEZVOUS_H
#define CW_PATCH_RENDEZVOUS_H

#include <callwake/layout.h>

/* Calls `write` with every other CPU parked. NMIs may call it at the same time. */
int cw_rendezvous(void (*write)(void));
int cw_rendezvous_await_helpers(void);
void cw_rendezvous_nmi_enter(const struct cw_cpu *cpu);
void cw_rendezvous_nmi_exit(void);

#endif
