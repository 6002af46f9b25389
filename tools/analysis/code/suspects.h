/* Findings that name the code to change. Each is a clause, which the analysis may continue. */
#ifndef DUMPI_ANALYSIS_CODE_SUSPECTS_H
#define DUMPI_ANALYSIS_CODE_SUSPECTS_H

#include "analysis/code/groups.h"
#include "lib/ranges.h"

/* Other processes take a rank's CPU at random, so that time is weaker evidence. This much of it does not
 * count. */
static inline int64_t weaker_part(int64_t off_cpu_ns) {
    return off_cpu_ns / 5 * 3;
}

typedef enum late_ranks { LATE_RANK, LATE_RANKS, LATE_IN_TURN } late_ranks;

typedef struct suspect {
    char *text;
    int64_t cost_ns; /* summed over the ranks */
    stretch_name name;
    moment worst;
    late_ranks who;
    noticed_list charged; /* the stretches that others waited for, if that is the cost */
    noticed_list calls;   /* or those whose calls it is */
} suspect;

typedef ARRAY_OF(suspect) suspects;

/* Takes the text. The caller adds the stretches. */
suspect *suspects_add(suspects *all, output *text, int64_t cost_ns, const stretch_name *name, moment worst);
/* Whether one is about that code already. */
bool suspects_have(const suspects *all, const code_group *group);
void suspects_free(suspects *all);

/* Whether the calls have sites, and the run is long enough to judge them. */
bool suspects_can_be_found(const run_code *all);

/* The costliest first. With `has_charges`, the cost of an imbalance is the waiting that was seen, and ranks
 * that take turns are found too. */
void suspects_find(suspects *into, run_code *all, bool has_charges);

/* Its parts: ranks that take longer than the others; a few passes that take far longer than the rest; and
 * many calls with tiny messages. */
void suspects_find_imbalance(suspects *into, run_code *all, bool has_charges);
void suspects_find_slow_passes(suspects *into, run_code *all);
void suspects_find_tiny_messages(suspects *into, run_code *all);

/* Where the computing goes. At most one, which accuses nobody. */
void suspects_find_computing(suspects *into, run_code *all);

/* For the calls of one function: adds a finding if they are many small reads or writes that are not
 * collective, and returns whether they are. */
bool rank_small_accesses(ranking *into, run_code *all, const dumpi_signature *called, uint64_t count,
                         int64_t bytes, int64_t ns);

/* Prints " in relax(), at halo.c:122" for the calls of a function, if one place has much of their `ns`. */
finding_spot suspects_print_place(output *out, run_code *all, const dumpi_signature *called, int64_t ns);

#endif
