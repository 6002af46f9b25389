/* A run's sums in equal slices of time, in bounded space. Slices are a power of ten wide, and widen as the
 * run grows, so those of different ranks can be added up. Start from {0}, and set `start_ns`. */
#ifndef DUMPI_ANALYSIS_STATS_TIME_SLICES_H
#define DUMPI_ANALYSIS_STATS_TIME_SLICES_H

#include "lib/measure.h"
#include "lib/memory.h"
#include <dumpi/totals.h>

typedef enum slice_sum {
    SLICE_THREADS, /* the time between the first and last calls of each */
    SLICE_MPI,
    SLICE_POLLING,
    SLICE_CALLS,
    SLICE_SENT,
    SLICE_SUMS
} slice_sum;

typedef struct time_slice {
    int64_t sums[SLICE_SUMS];
} time_slice;

typedef struct time_slices {
    ARRAY_OF(time_slice) all;
    int64_t start_ns; /* what comes earlier counts for the first */
    int64_t width_ns;
} time_slices;

/* Spreads `amount` evenly between two times, which may be equal. */
void time_slices_add(time_slices *slices, slice_sum sum, int64_t amount, int64_t from_ns, int64_t to_ns);
/* All sums but the threads'. */
void time_slices_add_totals(time_slices *slices, const dumpi_totals *totals);
/* Adds `part`, which has the same start, and frees it. */
void time_slices_merge(time_slices *slices, time_slices *part);
/* Widens them by round factors until they are at most `most`. Nothing may be added after that. */
void time_slices_conclude(time_slices *slices, size_t most);

#endif
