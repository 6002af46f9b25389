/* Runs on different numbers of ranks: the POP factors against the run with the fewest, and what grows. */
#ifndef DUMPI_ANALYSIS_COMPARE_SCALING_H
#define DUMPI_ANALYSIS_COMPARE_SCALING_H

#include "analysis/compare/changes.h"

/* What is unknown is 0. */
typedef struct scaling_factors {
    double speedup;    /* the base's run time over this one's; under weak scaling, times the gain in ranks */
    double efficiency; /* that over the gain in ranks */
    double parallel, load_balance, communication;
    double computation; /* the base's computing over this one's: of all ranks, or under weak scaling of one */
    double global;      /* parallel times computation */
} scaling_factors;

scaling_factors scaling_rate(const run_costs *base, const run_costs *run, bool is_weak);

/* The `scale` of a comparison with ideal scaling. */
double scaling_ideal(const run_costs *base, const run_costs *run, bool is_weak);

/* By how many calls a change or group exceeds what the same calls on each rank would give. */
int64_t scaling_excess_calls(const comparison *of, int64_t base_count, int64_t other_count);

void scaling_add_findings(words *findings, const comparison *of, bool is_weak);

#endif
