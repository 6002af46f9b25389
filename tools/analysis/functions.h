/* The computing of a sampled run, by function. */
#ifndef DUMPI_ANALYSIS_FUNCTIONS_H
#define DUMPI_ANALYSIS_FUNCTIONS_H

#include "lib/measure.h"
#include "lib/serialiser.h"
#include "lib/symbols.h"

/* Times are CPU time, summed over threads. The texts are not escaped. */
typedef struct function_time {
    char *label, *name;  /* as in a code_place */
    char *module, *file; /* or NULL */
    int line;            /* of the busiest instruction, on the rank that has most */
    uint64_t samples;
    int64_t time_ns;
    int64_t worker_ns;      /* the part of that on threads that make no MPI calls */
    int64_t min_ns, max_ns; /* of one sampled rank */
    uint32_t max_rank, ranks;
} function_time;

/* Start from {0}. */
typedef struct function_times {
    ARRAY_OF(function_time) all; /* by falling time, once concluded */
    int64_t time_ns, worker_ns;
    uint32_t ranks;  /* that were sampled */
    bool is_partial; /* times were selected, and some samples have none */
    table positions;
} function_times;

/* Fills an empty part with one rank's. On failure it has what could be read. */
dumpi_result function_times_read(function_times *part, symbols *known, dumpi_trace *trace, time_window window,
                                 dumpi_error *err);
void function_times_serialise(serialiser *data, function_times *part);
/* For parts in the order of their ranks. */
void function_times_merge(function_times *whole, const function_times *part);
void function_times_conclude(function_times *whole);
void function_times_free(function_times *times);

#endif
