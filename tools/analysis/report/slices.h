/* Sums of time in equal time slices, in bounded space. A strip is the series of one row and activity. The
 * slices widen whenever the run grows too long or the strips too many. Start from {0}. */
#ifndef DUMPI_ANALYSIS_REPORT_SLICES_H
#define DUMPI_ANALYSIS_REPORT_SLICES_H

#include "lib/json.h"
#include "lib/memory.h"

typedef ARRAY_OF(int64_t) strip;

typedef struct slices {
    ARRAY_OF(strip) strips;
    unsigned shift; /* a slice is 2^shift ns wide */
    int64_t end_ns; /* of all that has been added */
} slices;

/* Returns the number of a new strip, from 1. */
uint32_t slices_new_strip(slices *all);
/* Times are from 0, and `start_ns` is before `end_ns`. It adds that `share` of the time between them. */
void slices_add(slices *all, uint32_t strip_number, int64_t start_ns, int64_t end_ns, double share);
/* The base-64 digit for a share from 0 to 1, in 63rds. */
char slices_digit(double share);
/* A string with a base-64 digit for each slice: the sum in 63rds of its width times `row_ranks`. */
void slices_json(json *to, const slices *all, uint32_t strip_number, size_t row_ranks);
/* The sums themselves, as a list. */
void slices_json_sums(json *to, const char *key, const slices *all, uint32_t strip_number);
void slices_free(slices *all);

#endif
