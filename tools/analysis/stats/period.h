/* The part of a rank's life that the efficiencies are of: from the return of MPI_Init to the entry into
 * MPI_Finalize, or else from its first call to its last. Start from {0}. */
#ifndef DUMPI_ANALYSIS_STATS_PERIOD_H
#define DUMPI_ANALYSIS_STATS_PERIOD_H

#include "lib/measure.h"

typedef struct rank_period {
    bool has_begin, has_end;
    int64_t begin_ns, end_ns;
    int64_t outside_ns; /* the time in those two calls */
} rank_period;

static inline void period_begin(rank_period *period, int64_t ns, int64_t call_ns) {
    period->has_begin = true;
    period->begin_ns = ns;
    add_to(&period->outside_ns, call_ns);
}

static inline void period_end(rank_period *period, int64_t ns, int64_t call_ns) {
    period->has_end = true;
    period->end_ns = ns;
    add_to(&period->outside_ns, call_ns);
}

#endif
