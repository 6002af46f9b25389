/* Compares ranks by their time in each stretch over the whole run. */
#ifndef DUMPI_ANALYSIS_CODE_COMPARISON_H
#define DUMPI_ANALYSIS_CODE_COMPARISON_H

#include "analysis/code/groups.h"
#include "lib/ranges.h"

/* Sets every `more_ns`. A role is compared with the whole run if it has one rank, or is as a whole the
 * busier.
 */
void run_code_compare(run_code *all);

/* The means over some ranks, against those over the rest. */
typedef struct lead {
    int64_t own_ns[STRETCH_PARTS], more_ns[STRETCH_PARTS]; /* in one group */
    int64_t all_own_ns[STRETCH_PARTS],
        all_more_ns[STRETCH_PARTS]; /* in all code; the second may be negative */
    uint64_t others;
    bool has_more_passes; /* by a tenth, in the group */
    bool is_within_role;  /* of a run that has several */
} lead;

lead lead_of(const run_code *all, const code_group *group, const ranges *ahead);

#endif
