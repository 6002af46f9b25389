/* Writes dumpistats' tables. */
#ifndef DUMPI_CLASSIC_STATS_TABLES_H
#define DUMPI_CLASSIC_STATS_TABLES_H

#include "classic/stats/rows.h"

/* Completes the plan's columns from the run, and writes ROOT-bin<k>-<j>.tbl. Failures set its status. */
void tables_write(layout *plan, run_input *in, const char *root, bool is_verbose);

#endif
