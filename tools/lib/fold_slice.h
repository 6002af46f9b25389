/* The part of a fold that is selected. A fold does not say when its calls were made, so they count as spread
 * evenly over it, each with the mean time of its part. The slices of adjacent windows add up to the whole. */
#ifndef DUMPI_LIB_FOLD_SLICE_H
#define DUMPI_LIB_FOLD_SLICE_H

#include "lib/measure.h"

/* It points into itself, so it cannot be copied. */
typedef struct fold_slice {
    int64_t start_ns, cpu_start_ns;
    dumpi_fold fold; /* which may have no parts */
    dumpi_fold_part parts[DUMPI_MAX_FOLD_PARTS];
} fold_slice;

#define ALL_TIMES ((time_window){INT64_MIN, INT64_MAX})

/* Of the fold that `end` has. `skipped` is NULL, or says by label which functions to leave out. */
void fold_slice_of(const dumpi_call *end, time_window window, const bool *skipped, fold_slice *out);

/* What stands for a part where only calls can: one with no arguments that begins with the slice, and lasts as
 * long as the part's calls together. */
dumpi_call fold_part_as_call(const dumpi_call *end, const fold_slice *slice, size_t index);

/* The same for a timeline, where the parts follow each other with equal gaps around them. */
dumpi_call fold_part_as_span(const dumpi_call *end, const fold_slice *slice, size_t index);

#endif
