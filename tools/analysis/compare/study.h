/* All that `dumpi compare` has to say of its runs. Texts may quote a trace, so escape them. */
#ifndef DUMPI_ANALYSIS_COMPARE_STUDY_H
#define DUMPI_ANALYSIS_COMPARE_STUDY_H

#include "analysis/compare/regressions.h"
#include "analysis/compare/scaling.h"

typedef struct study_run {
    const run_costs *costs;
    scaling_factors factors;
    int64_t count;               /* of calls, polls aside */
    const path_costs **partners; /* under scaling, by path of the last run; NULL where this one lacks it */
} study_run;

typedef struct study {
    ARRAY_OF(study_run) runs; /* by rising number of ranks, and else as they were given */
    bool is_scaling, is_weak;
    comparison last; /* of the last run with the first */
    words findings;  /* never empty */
    bool is_judged;
    regressions regressed;
    caveats caveats;
} study;

/* There are two or more runs, and they outlive the study. `limits` may be NULL. */
study study_of(const run_costs *runs, size_t count, bool is_weak, const tolerances *limits);
void study_free(study *all);

/* A change's path in one of the runs, or NULL. Only under scaling. */
const path_costs *study_path_in(const study *all, const change *one, size_t run);

/* The changes whose calls grow faster than the ranks, the fastest first. The caller frees `items`. */
typedef ARRAY_OF(change) change_list;
change_list study_growing_calls(const study *all);

void study_print_text(output *out, const study *all, bool is_full);
/* JSON or CSV. Lists are cut after `most_listed` rows, unless that is 0. */
void study_print_data(output *out, const study *all, sheet_format format, size_t most_listed);

#endif
