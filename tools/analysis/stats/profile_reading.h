/* The state while one rank's profile is read, from its calls and from its totals. */
#ifndef DUMPI_ANALYSIS_STATS_PROFILE_READING_H
#define DUMPI_ANALYSIS_STATS_PROFILE_READING_H

#include "analysis/stats/isendrecv.h"
#include "analysis/stats/path_sums.h"
#include "analysis/stats/period.h"
#include "analysis/stats/profile_groups.h"
#include <dumpi/totals.h>

typedef struct thread_state {
    bool has_begun, has_counted;
    int64_t first_ns, last_ns; /* whatever times are selected */
    profile_thread sums;
    int64_t *counts; /* of the counters, when it last left MPI */
} thread_state;

typedef struct reading {
    profile *part;
    const selection *choice;
    const isendrecv_sizes *matched;
    int64_t origin_ns;
    bool selects_times;
    unsigned masks;              /* of all calls together */
    bool has_skipped, has_ended; /* the reader skipped the rank's first calls; it reached the last */
    time_window window;
    grouping *groups;
    bool sums_paths;
    path_sums paths;
    /* An operation does not record its MPI_Imrecv. The table has the marks by request, if paths are summed.
     */
    dumpi_call_mark any_matched_receive;
    table matched_receives;
    bool has_totals_after; /* what is under way at the last call completes there */
    profile_rank own;
    rank_period period;
    stretches code;
    bool finds_iterations;
    iteration_log repeated;
    time_slices *slices; /* or NULL */
    int64_t nested_ns, nested_cpu_ns;
    thread_state first_thread;
    table threads;
    profile_counters deltas; /* in and before the call at hand; the names are the trace's */
} reading;

static inline thread_state *reading_thread(reading *work, uint32_t number) {
    if (LIKELY(!number))
        return &work->first_thread;
    thread_state *other = table_at(&work->threads, TABLE_KEY(number));
    other->sums.thread = number;
    return other;
}

static inline void thread_extend(thread_state *thread, int64_t start_ns, int64_t end_ns) {
    thread->first_ns = thread->has_begun ? lesser(thread->first_ns, start_ns) : start_ns;
    thread->last_ns = thread->has_begun ? greater(thread->last_ns, end_ns) : greater(start_ns, end_ns);
    thread->has_begun = true;
}

/* In profile_totals.c: adds all that the totals have, and the unreturned calls that go with them. */
void reading_add_totals(reading *work, const dumpi_trace *trace, const dumpi_totals *totals);

#endif
