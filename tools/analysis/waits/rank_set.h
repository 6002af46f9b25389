/* A set of ranks that are added in any order: ranges while those are few, and then a bit for each rank of the
 * job. Start from {0}. */
#ifndef DUMPI_ANALYSIS_WAITS_RANK_SET_H
#define DUMPI_ANALYSIS_WAITS_RANK_SET_H

#include "lib/ranges.h"

typedef struct rank_set {
    ranges few;
    uint64_t *bits;
} rank_set;

/* All ranks are below `limit`. */
void rank_set_add(rank_set *set, uint32_t rank, size_t limit);
/* Adds the set to `into`, and frees it. */
void rank_set_move(rank_set *set, size_t limit, ranges *into);

#endif
