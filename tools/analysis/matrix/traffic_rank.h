/* The traffic that one rank starts. */
#ifndef DUMPI_ANALYSIS_MATRIX_TRAFFIC_RANK_H
#define DUMPI_ANALYSIS_MATRIX_TRAFFIC_RANK_H

#include "analysis/matrix/traffic.h"
#include "lib/measure.h"
#include "pass/reader.h"

static inline void traffic_add(traffic_sums *sums, traffic_sums more) {
    sums->messages += more.messages;
    add_to(&sums->bytes, more.bytes);
}

/* By rising `from`, then `to`. */
int traffic_compare_edges(const void *left, const void *right);

/* Fills an empty part. */
void traffic_read_rank(traffic *part, reader *from, const run_input *in, const bool *kinds);

#endif
