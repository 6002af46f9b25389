/* How the functions' sampled CPU time differs between two runs. */
#ifndef DUMPI_ANALYSIS_COMPARE_SAMPLED_CHANGES_H
#define DUMPI_ANALYSIS_COMPARE_SAMPLED_CHANGES_H

#include "analysis/compare/costs.h"

typedef struct sampled_change {
    function_time base, other; /* their texts are the runs'; only the numbers of `base` are set */
    int64_t delta_ns;          /* of the mean rank, or of the rank that has most if that is greater */
    bool is_of_one_rank;       /* the second, and by far */
    bool is_certain;           /* it is beyond the error of sampling */
} sampled_change;

typedef ARRAY_OF(sampled_change) sampled_changes;

/* The largest first; empty unless both runs were sampled. The times of `base` count with the factor `scale`.
 * The caller frees `items`. */
sampled_changes sampled_changes_of(const run_costs *base, const run_costs *other, double scale);

/* "smooth() runs 1.50 s longer on rank 2" */
void sampled_change_print(output *out, const sampled_change *one);

#endif
