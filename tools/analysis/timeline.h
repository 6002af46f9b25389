/* What the analysis of waits knows while it follows all ranks through the run. */
#ifndef DUMPI_ANALYSIS_TIMELINE_H
#define DUMPI_ANALYSIS_TIMELINE_H

#include "analysis/delay_queue.h"
#include "analysis/measure.h"
#include "analysis/trail.h"

/* One rank. Its times are on the common clock. */
typedef struct runner {
    waits_rank sums;
    bool is_seen, is_timed, is_initialized, is_finalized;
    bool has_entered; /* the call that returns next had an event for its entry */
    bool is_aligned;  /* its times can be compared with those of other hosts */
    int64_t shift_ns; /* from its times to the common clock */
    int64_t begin_ns, now_ns;
    int64_t polls_begin_ns, polls_ns; /* of the polls since it last began or completed anything */
    int64_t in_step_ns, order_ns;     /* as in its next delay */
    trail path;
    dumpi_call_mark finalize;
} runner;

/* What could not be explained. */
typedef struct blind_spots {
    uint64_t operations, unmatched; /* that were completed */
    uint32_t doubts;
    int64_t unmatched_ns, epoch_ns; /* in the calls that completed those, and in one-sided synchronisation */
    int64_t overlap_ns;             /* of calls that threads made at once */
    uint64_t reversed;              /* messages that arrive before they are sent */
    size_t shifted_hosts;
    bool lacks_alignment;
} blind_spots;

typedef struct timeline {
    const selection *choice;
    runner *runners; /* by rising rank */
    size_t runner_count;
    const runner *current;  /* of the last event */
    int64_t from_ns, to_ns; /* what lies outside takes no time */
    bool has_own_clocks;    /* the hosts' clocks were never compared */
    table host_shifts;
    int64_t first_init_ns;
    /* After a flight recorder, the run counts from when this many more ranks have been seen. */
    size_t awaited;
    int64_t wanted_from_ns;
    table neighbours; /* the members of neighbourhood collectives, by match and rank */
    blame charges;    /* with a history for each runner */
    delay_queue delays;
    trails paths;
    blind_spots blind;
} timeline;

runner *timeline_search(const timeline *run, uint32_t rank);

/* For a rank of the stream. */
static inline runner *timeline_runner(const timeline *run, uint32_t rank) {
    return LIKELY(rank < run->runner_count && run->runners[rank].sums.rank == rank)
               ? &run->runners[rank]
               : timeline_search(run, rank);
}

static inline int64_t runner_time(const runner *own, int64_t ns) {
    add_to(&ns, own->shift_ns);
    return ns;
}

/* The part of a stretch that counts. */
static inline int64_t timeline_span(const timeline *run, int64_t from_ns, int64_t to_ns) {
    from_ns = greater(from_ns, run->from_ns);
    to_ns = lesser(to_ns, run->to_ns);
    return from_ns < to_ns ? span_of(from_ns, to_ns) : 0;
}

void timeline_take(timeline *run, const dumpi_event *event);
/* Charges the wait in MPI_Finalize, after the last event. Returns the rank that ended last, or NULL. */
const runner *timeline_finish(timeline *run);

#endif
