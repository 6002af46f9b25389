/* The times from each arrival at one place of a program to the next, in bounded space. Start from {0}. */
#ifndef DUMPI_ANALYSIS_ITERATIONS_LAPS_H
#define DUMPI_ANALYSIS_ITERATIONS_LAPS_H

#include "lib/measure.h"
#include "lib/memory.h"

/* How far a rank has come, as all its laps see it. */
typedef struct lap_clock {
    int64_t ns;      /* when its last call returned, so that a lap includes the gap before its first */
    int64_t gap_ns;  /* from then to the call at hand */
    int64_t work_ns; /* in all gaps so far */
    uint64_t calls;
    size_t long_series; /* how many share the room for bins */
} lap_clock;

typedef struct lap {
    uint64_t number; /* from 0 */
    int64_t start_ns, ns;
    uint64_t calls;
} lap;

/* 2^shift laps in a row. */
typedef struct lap_bin {
    int64_t start_ns;
    int64_t sample_ns; /* of any one of them */
    lap longest;
} lap_bin;

typedef struct arrival {
    uint32_t call; /* since the first arrival */
    float work_ns; /* since the last */
} arrival;

enum { LAPS_FIRST_GAPS = 3 };

typedef struct laps {
    uint64_t count;     /* of arrivals */
    uint64_t due;       /* the next count at which a lap is to be noted */
    int64_t longest_ns; /* in the last bin */
    int64_t last_ns;
    uint64_t last_call, first_call;
    int64_t first_ns; /* when the first call began */
    int64_t first_gaps_ns[LAPS_FIRST_GAPS];
    unsigned shift;
    ARRAY_OF(lap_bin) bins;
    ARRAY_OF(arrival) first; /* the first few hundred */
    int64_t work_ns;         /* the clock's, at the last of those */
} laps;

void laps_note(laps *series, lap_clock *now);

static inline void laps_arrive(laps *series, lap_clock *now) {
    if (UNLIKELY(series->count >= series->due || difference(now->ns, series->last_ns) > series->longest_ns))
        laps_note(series, now);
    series->count++;
    series->last_ns = now->ns;
    series->last_call = now->calls;
}

/* From now on it only counts, and keeps its first and last arrivals. */
void laps_stop(laps *series);

static inline bool laps_are_stopped(const laps *series) {
    return series->due == UINT64_MAX;
}

laps laps_copy(const laps *series);
/* Puts the last lap into the bins. Nothing may arrive after that. */
void laps_close(laps *series, int64_t end_ns, uint64_t calls);
void laps_free(laps *series);

/* The usual gap before an arrival, going by the first few. */
static inline int64_t laps_gap_ns(const laps *series) {
    return lesser(series->first_gaps_ns[1], series->first_gaps_ns[2]);
}

/* Of `count` values, which it reorders; the lower of two, and 0 of none. */
int64_t median_of(int64_t *values, size_t count);

#endif
