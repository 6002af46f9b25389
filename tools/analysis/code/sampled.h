/* Names the function in which a stretch has spent its time, from the samples. */
#ifndef DUMPI_ANALYSIS_CODE_SAMPLED_H
#define DUMPI_ANALYSIS_CODE_SAMPLED_H

#include "analysis/code/run_code.h"

/* It is all zeros if the samples tell nothing. */
typedef struct sampled_share {
    code_place function; /* at its busiest instruction */
    int64_t ns;
    int64_t of_ns;    /* this and the next are only for the whole run: the time of all functions, */
    bool is_estimate; /* and whether some ranks stand for the rest */
} sampled_share;

void sampled_free(run_code *all);

/* In a stretch of a rank: the function with the most time; the one with the most beyond what other ranks
 * have; and the one with the most in the longest pass, beyond what a usual pass has. */
sampled_share sampled_most(run_code *all, uint32_t rank, const stretch *one);
sampled_share sampled_extra(run_code *all, uint32_t rank, const stretch *one);
sampled_share sampled_in_longest(run_code *all, uint32_t rank, const stretch *one);
/* The function with the most time in the run. */
sampled_share sampled_top(run_code *all);

/* ", mostly in smooth()", if the function explains enough of `ns`. */
void sampled_print(output *out, const stretch_name *in, sampled_share found, int64_t ns);

#endif
