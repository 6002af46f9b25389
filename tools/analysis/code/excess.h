/* Compares where two ranks, or groups of ranks, have spent their time. */
#ifndef DUMPI_ANALYSIS_CODE_EXCESS_H
#define DUMPI_ANALYSIS_CODE_EXCESS_H

#include "analysis/code/stretches.h"

typedef struct excess {
    stretch_key key;
    stretch_part part;
    uint32_t index; /* the caller's; of equal items, the greatest is kept */
    double own_ns, other_ns;
    double more_ns; /* the result: never negative, and at most `own_ns` */
} excess;

typedef ARRAY_OF(excess) excesses;

/* Sums equal items, and finds how much longer one side has spent in each than the other. Ranks that take
 * different branches do the same work between different calls, so time that only the other side has counts
 * against a stretch with the same start or end, and then against those that it lacks. */
void excesses_find(excesses *all);

#endif
