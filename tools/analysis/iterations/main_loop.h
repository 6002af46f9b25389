/* Finds the loop of one rank that its author would call the main one. */
#ifndef DUMPI_ANALYSIS_ITERATIONS_MAIN_LOOP_H
#define DUMPI_ANALYSIS_ITERATIONS_MAIN_LOOP_H

#include "analysis/code/stretches.h"
#include "analysis/iterations/repeats.h"

/* Some iterations in a row: one each, unless there are more than the bins of laps. */
typedef struct iteration_span {
    uint64_t first, count; /* numbers are from 0 */
    int64_t start_ns, ns;
    int64_t sample_ns; /* of any one of them */
    lap longest;
} iteration_span;

typedef ARRAY_OF(iteration_span) iteration_spans;

typedef struct main_loop {
    uint64_t count; /* 0 if there is none */
    uint32_t rank;
    int64_t start_ns, end_ns;
    int64_t usual_ns; /* the median */
    uint64_t usual_calls;
    int64_t work_ns;       /* of the rank, in all its gaps */
    call_point first_call; /* of an iteration */
    uint64_t code;         /* its call_point_key() */
    /* An iteration counts from the gap before that call. This is that gap if it rather ends the one before.
     */
    int64_t trailing_ns;
    iteration_spans spans; /* the caller frees them */
} main_loop;

/* `period` is the rank's time without start-up and shutdown. `is_whole` says that it has both. This uses up
 * the repeats. */
main_loop main_loop_find(repeats *all, time_window period, bool is_whole);

#endif
