/* The ranks of a dry run, and whose turn it is.
 *
 * Where the result depends on it, ranks take turns by their recorded times. Otherwise a rank runs until it
 * has to wait, and the one that was woken last goes next. That keeps to a few ranks at a time, and so to what
 * the processor's cache holds. */
#ifndef DUMPI_SIMULATE_FLATTEN_SCHEDULE_H
#define DUMPI_SIMULATE_FLATTEN_SCHEDULE_H

#include "base/heap.h"
#include "lib/table.h"
#include "simulate/flatten/matching.h"
#include "simulate/flatten/plan.h"
#include "simulate/flatten/slots.h"

typedef enum rank_status { RANK_READY, RANK_WAITING, RANK_IN_COLLECTIVE, RANK_ENDED } rank_status;

typedef struct rank_state {
    uint32_t rank;
    const plan_rank *about;
    rank_status state;
    step_log in, out;
    step current;
    step call;                /* the last STEP_CALL that it passed */
    int64_t shift_ns;         /* from its own clock to the dry run's */
    ARRAY_OF(posting *) held; /* by the slots of `in` */
    slots pool;               /* of `out` */
    /* Matched ends whose waits are still to be written: its own deferred ones, and those that it has as the
     * target of transfers. */
    posting_list deferred, as_target;
    size_t deferred_count, as_target_count;
    uint64_t visit; /* for the search of cycles */
} rank_state;

typedef struct dry_run {
    plan *flat;
    rank_state *ranks;
    heap ready; /* in the order of time, or else used as a stack */
    bool needs_time_order;
    uint64_t deferred_waits; /* while there are any, ranks run in the order of time */
    matching matcher;
    ARRAY_OF(posting *) allocated;
    posting *spare; /* those that are not in use, linked by `next` */
    table tags;     /* by context and tag: the flat tag */
    int32_t own_tags, next_tag;
    uint32_t next_message;
    uint32_t in_collective; /* how many wait in a whole one */
    uint32_t first_absent;  /* the lowest rank that may not be among them */
    uint32_t ended;
    uint64_t visits;
} dry_run;

/* When the rank's call began, or the one that it is about to make begins. */
int64_t schedule_time_of(const rank_state *who);
void schedule_wake(dry_run *all, rank_state *who);
/* Whether a rank that is about to make a call has to let an earlier one go first. */
bool schedule_must_yield(const dry_run *all, const rank_state *who);
void schedule_add_deferred_wait(dry_run *all);
/* NULL if no rank is ready. */
rank_state *schedule_next(dry_run *all);

#endif
