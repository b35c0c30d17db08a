/* budget.h: `report --budget`. */
#ifndef VIEW_BUDGET_H
#define VIEW_BUDGET_H

#include "capture/dump.h"

/* The patterns that choose what `graph * --budget` would. The caller frees them. */
char *patterns_for_budget(const struct dump *dump, double percent);

#endif
