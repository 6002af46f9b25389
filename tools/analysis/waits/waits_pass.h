/* What the analysis of waits knows while it follows all ranks through the run. */
#ifndef DUMPI_ANALYSIS_WAITS_WAITS_PASS_H
#define DUMPI_ANALYSIS_WAITS_WAITS_PASS_H

#include "analysis/code/run_code.h"
#include "analysis/waits/attribution.h"
#include "analysis/waits/call_costs.h"
#include "analysis/waits/critical_path.h"
#include "analysis/waits/unlocks.h"
#include "lib/measure.h"

/* One rank. Its times are on the common clock. */
typedef struct pass_rank {
    waits_rank sums;
    int64_t paused_ns; /* since `now_ns` */
    bool is_seen, is_timed, is_initialized, is_finalized;
    bool has_entered; /* the call that returns next had an event for its entry */
    bool is_aligned;  /* its times can be compared with those of other hosts */
    int64_t shift_ns; /* from its times to the common clock */
    int64_t begin_ns;
    /* Time is accounted for up to here. Only a call that communicates advances it, and each moment counts
     * once, whatever the threads do. */
    int64_t now_ns;
    uint32_t thread;                /* that made the last such call */
    int64_t local_ns, local_end_ns; /* of that thread's local calls and failed polls since */
    bool has_polled;                /* among them */
    const dumpi_signature *last_local;
    int64_t synchronised_ns, order_ns; /* as in its next wait_state */
    path_end path;
    delay_log *log; /* NULL if its calls have no sites */
    cpu_use use;
    bool is_selected;
    struct rank_threads *threads; /* once a second has been seen */
    dumpi_call_mark finalize;
} pass_rank;

typedef struct rank_threads {
    ranges listeners;
    table sums; /* waits_thread, by thread */
} rank_threads;

/* What the trace leaves unexplained, for the caveats. */
typedef struct unknowns {
    uint64_t operations, unmatched; /* that were completed */
    uint32_t doubts;
    int64_t unmatched_ns, epoch_ns; /* in the calls that completed those, and in one-sided synchronisation */
    int64_t overlap_ns;             /* of calls that threads made at once */
    uint64_t reversed;              /* messages that arrive before they are sent */
    size_t shifted_hosts;
    bool lacks_alignment;
    bool lacks_single_calls; /* of some rank, in the window */
    bool has_calls;          /* of MPI, timed or not */
    bool lacks_polls;        /* a filter has left out failed ones */
} unknowns;

typedef struct waits_pass {
    const selection *choice;
    const dumpi_run *files;
    pass_rank *ranks; /* by rising rank */
    size_t rank_count;
    const pass_rank *current; /* of the last event */
    time_window window;       /* what lies outside takes no time */
    bool has_window;          /* with an end that is not open */
    bool stops_at_totals;     /* the window ends where the first rank's single calls do */
    bool has_own_clocks;      /* the hosts' clocks were never compared */
    table host_shifts;
    int64_t first_init_ns;
    /* After a flight recorder, the run counts from when this many more ranks have been seen. */
    size_t unseen_ranks;
    int64_t wanted_from_ns;
    table neighbours; /* the members of neighbourhood collectives, by match and rank */
    unlocks last_unlocks;
    attribution attribution; /* with a history for each rank */
    path_tree paths;
    call_costs *costs;
    int64_t waited_in_polls_ns, waited_between_polls_ns; /* of the selected waits */
    unknowns unknown;
    const waits_observer *observer; /* or NULL */
} waits_pass;

pass_rank *pass_search(const waits_pass *pass, uint32_t rank);

/* For a rank of the stream. */
static inline pass_rank *pass_rank_of(const waits_pass *pass, uint32_t rank) {
    return rank < pass->rank_count && pass->ranks[rank].sums.rank == rank ? &pass->ranks[rank]
                                                                          : pass_search(pass, rank);
}

static inline int64_t common_time(const pass_rank *own, int64_t ns) {
    add_to(&ns, own->shift_ns);
    return ns;
}

/* The part of a stretch that counts. */
static inline int64_t pass_span(const waits_pass *pass, int64_t from_ns, int64_t to_ns) {
    return span_within(pass->window, from_ns, to_ns);
}

void pass_take(waits_pass *pass, const dumpi_event *event);
/* Adds the wait in MPI_Finalize, after the last event. Returns the rank that ended last, or NULL. */
const pass_rank *pass_finish(waits_pass *pass);

/* The last steps of waits_compute(). */
void waits_add_findings(waits *result, const waits_pass *pass, run_code *code);
void waits_add_caveats(waits *result, const run_input *in, const unknowns *unknown);

#endif
