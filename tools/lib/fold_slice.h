/* The part of a fold that lies in the selected times. A fold does not say when its calls were made, so they
 * count as spread evenly over it. The slices of adjacent windows add up to the whole. */
#ifndef DUMPI_LIB_FOLD_SLICE_H
#define DUMPI_LIB_FOLD_SLICE_H

#include "lib/measure.h"

/* It points into itself, so it cannot be copied. */
typedef struct fold_slice {
    int64_t start_ns;
    dumpi_fold fold; /* a part may have time and no calls */
    dumpi_fold_part parts[DUMPI_MAX_FOLD_PARTS];
} fold_slice;

/* Of a call with a fold. False if nothing of that is in the window. */
bool fold_slice_of(const dumpi_call *call, time_window window, fold_slice *out);

/* A timeline shows each part as one span, as long as its calls together, with equal gaps around them all.
 * This is how long after the fold's start one begins. */
int64_t fold_part_offset(const dumpi_fold *fold, size_t index);

/* The call that stands for a part there: it has no arguments. */
dumpi_call fold_part_as_call(const dumpi_call *end, const fold_slice *slice, size_t index);

#endif
