/* Moments as the page has them: on the timeline's axis, which counts from the start of the run. */
#ifndef DUMPI_ANALYSIS_REPORT_MOMENTS_H
#define DUMPI_ANALYSIS_REPORT_MOMENTS_H

#include "analysis/waits/waits.h"

/* Times from a foreign file can be anything, and JavaScript's integers end here. */
#define LATEST_NS (INT64_C(1) << 53)

/* How to read the times of one analysis. */
typedef struct time_axis {
    const run_input *in;
    const int64_t
        *origins_ns; /* for each selected rank, the start of the run; NULL if there is no timeline */
} time_axis;

static inline int64_t run_time(int64_t ns, int64_t origin_ns) {
    return greater(0, lesser(selection_since(ns, origin_ns), LATEST_NS));
}

/* For a selected rank. */
static inline int64_t axis_time(time_axis axis, uint32_t rank, int64_t ns) {
    return run_time(ns, axis.origins_ns[run_input_index_of(axis.in, rank)]);
}

/* The origins of `own` on the clock that the ranks have in common in `found`. The caller frees them. */
int64_t *moments_common_origins(time_axis own, const waits *found);

/* [rank, from, to], or nothing if the timeline cannot show it. */
void moment_json(json *to, const char *key, time_axis axis, moment when);

#endif
