/* The times and counters of a packet's calls. A call is given by the address of its label. */
#ifndef DUMPI_PACK_TIMES_H
#define DUMPI_PACK_TIMES_H

#include "pack/columns.h"
#include "pack/number.h"

enum {
    RUN_WALL_GAPS,
    RUN_WALL_DURATIONS,
    RUN_WALL_RESTS,
    RUN_CPU_GAPS,
    RUN_CPU_DURATIONS,
    RUN_CPU_RESTS,
    RUN_COUNTERS, /* the runs before this have a byte for each call */
    RUN_BITS,
    TIME_RUNS
};

/* Start from {0}. */
typedef struct time_columns {
    buffer runs[TIME_RUNS];
    uint64_t step;
    size_t calls_until_estimate;
} time_columns;

SPECIALIZED size_t times_cpu_at(unsigned mask) {
    return prefix_size(mask & DUMPI_HAS_THREAD);
}

SPECIALIZED size_t times_wall_at(unsigned mask) {
    return prefix_size(mask & (DUMPI_HAS_THREAD | DUMPI_HAS_CPU_TIME));
}

/* `counters` is the number of pairs in all calls together. */
void times_encode(time_columns *times, compressor *tool, const uint8_t *const *calls, size_t count,
                  size_t counters, uint32_t resolution_ns, columns_summary *summary, buffer *out);
/* Fills in calls that have their masks and their numbers of counters. */
bool times_decode(time_columns *times, compressor *tool, cursor *in, uint8_t *const *calls, size_t count,
                  size_t counters);
bool times_failed(const time_columns *times);
void times_free(time_columns *times);

#endif
