/* The stretches that take a noticeable part of some rank's time, for all ranks of a run. */
#ifndef DUMPI_ANALYSIS_CODE_RUN_CODE_H
#define DUMPI_ANALYSIS_CODE_RUN_CODE_H

#include "analysis/code/naming.h"
#include "lib/serialiser.h"

/* How long other ranks have waited because of a stretch. Only an analysis of waits knows it. */
typedef struct charge {
    int64_t ns[STRETCH_PARTS];
    int64_t alone_ns;                 /* the part of those in which they had done nothing like it */
    const dumpi_signature *late_call; /* for which they waited most, */
    int64_t late_call_ns;             /* and how long */
} charge;

/* A stretch of one rank. */
typedef struct noticed {
    uint32_t rank;
    stretch sums; /* with its key */
    charge cost;
    int64_t more_ns[STRETCH_PARTS]; /* than the mean of its role has; see run_code_compare() */
} noticed;

typedef struct rank_code {
    uint32_t rank;
    uint32_t role; /* ranks are compared within one */
    bool is_sampled;
    int64_t shift_ns;          /* from its clock to the one of moments */
    int64_t ns[STRETCH_PARTS]; /* in all its stretches */
    ARRAY_OF(noticed) noticeable;
} rank_code;

/* Start from {0}. */
typedef struct run_code {
    ARRAY_OF(rank_code) ranks; /* rising; those with no sites are left out */

    /* Set before anything is asked: */
    const dumpi_run *run;
    const dumpi_stream *stream; /* that has the traces open, or NULL */
    time_window window;
    int64_t run_ns, all_ns; /* without start-up and shutdown: of the run, and summed over the ranks */
    bool is_descheduled;    /* so only the work counts */
    bool has_idle_role;     /* see roles_idle_ranks() */

    symbols known;
    dumpi_trace *open;
    table names, samples;
} run_code;

// NOLINTBEGIN(bugprone-macro-parentheses): they declare a variable
#define FOR_EACH_RANK_CODE(own, all)                                                                         \
    for (rank_code *own = (all)->ranks.items; own < ARRAY_END((all)->ranks); own++)
#define FOR_EACH_NOTICED(one, own)                                                                           \
    for (noticed *one = (own)->noticeable.items; one < ARRAY_END((own)->noticeable); one++)
// NOLINTEND(bugprone-macro-parentheses)

/* For ranks in rising order. `charges` has one for each stretch, or is NULL. */
void run_code_add(run_code *all, stretches *own, const dumpi_trace *trace, const charge *charges);
/* Moves the ranks of `part` behind those of `all`. */
void run_code_merge(run_code *all, run_code *part);
/* The ranks, after the struct itself. They have no charges. */
void run_code_serialise(serialiser *data, run_code *all);
void run_code_free(run_code *all);

/* Of times by part: those between the calls that say something of the program. */
static inline int64_t run_code_computing(const run_code *all, const int64_t *ns) {
    return time_plus(ns[STRETCH_WORK], all->is_descheduled ? 0 : ns[STRETCH_OFF_CPU]);
}

/* NULL if the rank is left out. */
rank_code *run_code_rank(const run_code *all, uint32_t rank);
/* It holds until the next is asked for. NULL if it cannot be opened, which the reading has reported. */
dumpi_trace *run_code_open(run_code *all, uint32_t rank);

/* Of a stretch of that rank that has its key, or of only its call. */
stretch_name run_code_name(run_code *all, uint32_t rank, const stretch *one, bool is_call);

#endif
