/* The traffic that one rank starts. */
#ifndef DUMPI_ANALYSIS_MATRIX_TRAFFIC_RANK_H
#define DUMPI_ANALYSIS_MATRIX_TRAFFIC_RANK_H

#include "analysis/matrix/traffic.h"
#include "pass/reader.h"

/* By rising `from`, then `to`. */
int traffic_compare_edges(const void *left, const void *right);

/* Fills a part that has only its `kinds`. Data that the rank fetches from others makes edges towards it. */
void traffic_read_rank(traffic *part, reader *from);

#endif
