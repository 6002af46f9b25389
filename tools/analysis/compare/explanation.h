/* The findings on two runs with the same number of ranks. */
#ifndef DUMPI_ANALYSIS_COMPARE_EXPLANATION_H
#define DUMPI_ANALYSIS_COMPARE_EXPLANATION_H

#include "analysis/compare/phrases.h"

/* The part of a group by function and call that is its computing, or else its time in MPI. */
typedef struct time_cause {
    const change_group *group;
    quantity which;
    int64_t ns;
    bool is_contrary; /* to the change of the whole */
} time_cause;

typedef ARRAY_OF(time_cause) time_causes;

/* Those that are worth a sentence, the largest first and contrary ones last. The caller frees `items`. */
time_causes explanation_causes(const comparison *of, const change_groups *groups);

/* "rank 2 computes 1.50 s longer before MPI_Allreduce in relax()" */
void explanation_print_cause(output *out, const comparison *of, const time_cause *cause);
/* "; +2,000 of that is MPI_Send in halo()", or nothing if no path has a part in it. */
void explanation_print_greatest(output *out, const comparison *of, const change_groups *groups,
                                quantity which);

/* Goes on from the main cause with the sampled function that has changed most, if that fits the cause.
 * Returns whether it does. */
bool explanation_print_sampled(output *out, const comparison *of, const time_cause *cause);
/* One for each sampled function that has changed noticeably, from the one at `first` on. */
void explanation_add_sampled(words *findings, const comparison *of, size_t first);

void explanation_add_findings(words *findings, const comparison *of);

#endif
