/* One rank's samples, summed by function and by the call path that follows them. */
#ifndef DUMPI_ANALYSIS_CODE_RANK_SAMPLES_H
#define DUMPI_ANALYSIS_CODE_RANK_SAMPLES_H

#include "lib/measure.h"
#include "lib/symbols.h"

typedef struct sampled_function {
    code_place place; /* of its busiest instruction */
    uint64_t count;
    int64_t ns, busiest_ns;
    int64_t worker_ns; /* the part of `ns` on threads that make no MPI calls */
} sampled_function;

/* Without those threads. */
typedef struct sampled_path {
    uint32_t path, function; /* the second is an index */
    uint64_t key;            /* as path_key() has it */
    int64_t ns;
} sampled_path;

typedef struct rank_samples {
    ARRAY_OF(sampled_function) functions;
    ARRAY_OF(sampled_path) paths;
    int64_t ns;
    bool lacks_times; /* of some samples, which are therefore in no window with an end */
} rank_samples;

/* On failure the result has what could be read. */
dumpi_result rank_samples_read(rank_samples *result, symbols *known, dumpi_trace *trace, time_window window,
                               dumpi_error *err);
void rank_samples_free(rank_samples *own);

/* Whether it is a part of the program that somebody could change: neither unknown, nor OpenMP's runtime, in
 * which threads wait for each other. */
bool is_programs_own(const code_place *function);

#endif
