/* The ranks of a rehearsal, and the messages between them. */
#ifndef DUMPI_FLAT_TROUPE_H
#define DUMPI_FLAT_TROUPE_H

#include "flat/pairing.h"
#include "flat/plan.h"
#include "flat/slots.h"

typedef enum runner_state { RUNNER_READY, RUNNER_WAITING, RUNNER_AT_GATE, RUNNER_ENDED } runner_state;

typedef struct runner {
    uint32_t rank;
    const lane *about;
    runner_state state;
    tape in, *out;
    step current;
    step call;                /* the last STEP_CALL that it passed */
    int64_t shift_ns;         /* from its own clock to the rehearsal's */
    ARRAY_OF(posting *) held; /* by the slots of `in` */
    slots pool;               /* of `out` */
    /* Loose ends that are paired, and so can be waited for: its own, and those that it has as a target. */
    posting_list ripe, duties;
    size_t ripe_count, duty_count;
    uint64_t visit; /* for the search of cycles */
} runner;

typedef struct turn {
    int64_t ns;
    uint32_t rank;
} turn;

typedef struct troupe {
    plan *flat;
    runner *runners;
    ARRAY_OF(turn) ready; /* a heap, with the earliest first */
    pairing book;
    posting *spare;
    table tags; /* by context and tag: the flat tag */
    int32_t own_tags, next_tag;
    uint32_t next_message;
    uint32_t at_gate,
        first_absent; /* how many wait in a whole collective, and the lowest rank that may not */
    uint64_t visits;
} troupe;

/* The first pass's tapes move to the runners, and the lanes get fresh ones. All runners are ready. */
troupe *troupe_gather(plan *flat);
void troupe_free(troupe *all);

/* When the runner's call began, or the one that it is about to make begins. */
int64_t troupe_time_of(const runner *who);
void troupe_wake(troupe *all, runner *who);
/* The ready runner that is earliest, or NULL. */
runner *troupe_next(troupe *all);

/* Carries out the current send or receive. */
void troupe_post(troupe *all, runner *who);

static inline posting *troupe_awaited(const runner *who) {
    return who->held.items[who->current.slot];
}

/* Carries out the current wait. False if the runner has to wait. */
bool troupe_wait(troupe *all, runner *who);
/* Gives up the current slot: its wait is written later, once it cannot block. */
void troupe_release(troupe *all, runner *who);
/* Carries out STEP_CANCELLED, if the current wait or release has it. */
void troupe_cancel(troupe *all, runner *who);
/* Whether, by the recorded times, the receive had ended before `sender` began a call at `ns`. */
bool troupe_ended_before(const troupe *all, const posting *receive, const runner *sender, int64_t ns);
/* Takes out an open end that will find no partner. */
void troupe_abandon(troupe *all, posting *end);

/* Writes the waits of loose ends whose partners had been posted by `ns` in the recorded run. */
void troupe_reap(troupe *all, runner *who, int64_t ns);
/* Carries out the current STEP_SETTLE. */
void troupe_settle(troupe *all, runner *who);
/* Writes all waits that are left. Nothing is open any more. */
void troupe_finish(troupe *all, runner *who);

#endif
