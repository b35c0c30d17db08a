/* budget.h: `graph --budget`. Under the command lock. */
#ifndef CW_SYMBOL_BUDGET_H
#define CW_SYMBOL_BUDGET_H

#include "site/selection.h"

int cw_budget_check(void);

/* Takes the functions that cost too much out of the selection, and names them. */
void cw_budget_apply(struct cw_selection *selection, unsigned ppm, uint32_t call_cost);

#endif
