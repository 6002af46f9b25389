/* The matrix as the page's data. Where it has too many ranks or pairs, a cell stands for a block of them. */
#ifndef DUMPI_ANALYSIS_REPORT_HEAT_MAP_H
#define DUMPI_ANALYSIS_REPORT_HEAT_MAP_H

#include "analysis/matrix/traffic.h"

/* An element of an array. */
void heat_map_json(json *to, const char *name, const traffic *found);

#endif
