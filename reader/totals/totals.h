/* The inside of a dumpi_totals, and the steps that fill it. */
#ifndef DUMPI_TOTALS_TOTALS_H
#define DUMPI_TOTALS_TOTALS_H

#include "container/totals.h"
#include "trace/trace.h"
#include <dumpi/totals.h>

typedef struct total_list {
    total *items;
    size_t count;
} total_list;

struct dumpi_totals {
    const dumpi_trace *trace;
    buffer items; /* of total: the parts of rows by label and path, and then the other kinds in their order */
    total_list by_kind[TOTAL_KINDS]; /* TOTAL_CALLS has all parts of rows */
    /* Arrays of the public types: */
    buffer rows, sizes, counters, threads, series, samples, unreturned;
};

/* Each of these is false without memory. */
bool rows_make(dumpi_totals *totals);
bool threads_make(dumpi_totals *totals);
/* After the threads. It sorts their totals and the samples by series. */
bool series_make(dumpi_totals *totals);

/* NULL if that thread has completed no call. */
dumpi_total_thread *threads_find(const dumpi_totals *totals, int32_t number);

/* What is wrong with a total of peers or members, or NULL. */
const char *peers_fault(const total *item, uint32_t size);

/* The sums of a running job, or of one that was killed, may have been copied while a thread changed them. */
static inline int64_t at_least_0(int64_t sum) {
    return sum > 0 ? sum : 0;
}

/* Stops at INT64_MAX. `more` counts as 0 if it is negative. */
static inline void sum_add(int64_t *sum, int64_t more) {
    if (__builtin_add_overflow(*sum, at_least_0(more), sum))
        *sum = INT64_MAX;
}

static inline void count_add(uint64_t *count, int64_t more) {
    int64_t sum = (int64_t)*count;
    sum_add(&sum, more);
    *count = (uint64_t)sum;
}

/* `ns`, or 0 if the totals do not show the times with this bit. */
static inline int64_t totals_shown(const dumpi_totals *totals, unsigned bit, int64_t ns) {
    return totals->trace->summed.mask & bit ? ns : 0;
}

/* NULL beyond the end of an array. */
static inline const void *totals_item_at(const buffer *array, size_t size, size_t index) {
    return index < array->length / size ? array->bytes + index * size : NULL;
}

#endif
