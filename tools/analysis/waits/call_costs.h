/* The time in MPI that is no waiting for a late rank, by the kind of work and by function. */
#ifndef DUMPI_ANALYSIS_WAITS_CALL_COSTS_H
#define DUMPI_ANALYSIS_WAITS_CALL_COSTS_H

#include "analysis/code/suspects.h"
#include "lib/measure.h"

typedef enum cost_kind {
    COST_MESSAGES,
    COST_COLLECTIVES,
    COST_ONE_SIDED,
    COST_FILES,
    COST_COMMUNICATORS,
    COST_POLLS,
    COST_LOCAL,
    COST_KINDS
} cost_kind;

typedef struct call_cost {
    uint64_t count;
    int64_t ns, file_bytes;
    int64_t off_cpu_ns; /* a part of `ns`; MPI spins, so that is for lack of a core unless it is for a file */
} call_cost;

/* Start from zeros. */
typedef struct call_costs {
    call_cost of[COST_KINDS][DUMPI_LABEL_LIMIT];
} call_costs;

/* For a call that is no failed poll. */
void call_costs_add(call_costs *all, const dumpi_event *event, int64_t ns);

static inline void call_costs_add_as(call_costs *all, cost_kind kind, const dumpi_signature *called,
                                     uint64_t count, int64_t ns) {
    all->of[kind][called->label].count += count;
    add_to(&all->of[kind][called->label].ns, ns);
}

/* Takes out the calls that another finding is about. */
void call_costs_remove(call_costs *all, const noticed_list *calls);

/* Adds a finding for each kind that takes at least `least_ns`. `waited_in_polls_ns` is already attributed to
 * late ranks.
 */
void call_costs_rank(const call_costs *all, ranking *into, run_code *code, int64_t waited_in_polls_ns,
                     int64_t least_ns, int64_t all_ns, const char *whose);

#endif
