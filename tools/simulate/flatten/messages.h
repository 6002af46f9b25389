/* The messages of a dry run: posting them, pairing them, and writing their waits. */
#ifndef DUMPI_SIMULATE_FLATTEN_MESSAGES_H
#define DUMPI_SIMULATE_FLATTEN_MESSAGES_H

#include "simulate/flatten/schedule.h"

/* Takes the first pass's logs from the plan, and at the end gives it the new ones. All ranks are ready. */
dry_run *exchange_begin(plan *flat);
void exchange_end(dry_run *all);

/* Carries out the current send or receive. */
void exchange_post(dry_run *all, rank_state *who);

static inline posting *awaited_end(const rank_state *who) {
    return who->held.items[who->current.untimed.slot];
}

/* Carries out the current wait. False if the rank has to wait. */
bool exchange_wait(dry_run *all, rank_state *who);
/* Gives up the current slot: its wait is written later, once it cannot block. */
void exchange_release(dry_run *all, rank_state *who);
/* Carries out STEP_CANCELLED, if the current wait or release has it. */
void exchange_cancel(dry_run *all, rank_state *who);
/* Whether, by the recorded times, the receive had ended before `sender` began a call at `ns`. */
bool exchange_ended_before(const dry_run *all, const posting *receive, const rank_state *sender, int64_t ns);
/* Takes out an open end that will find no partner. */
void exchange_abandon(dry_run *all, posting *end);

/* Writes the waits of loose ends whose partners had been posted by `ns` in the recorded run. */
void exchange_wait_for_loose(dry_run *all, rank_state *who, int64_t ns);
/* Carries out the current STEP_SETTLE. */
void exchange_settle(dry_run *all, rank_state *who);
/* Writes all waits that are left. Nothing is open any more. */
void exchange_finish(dry_run *all, rank_state *who);

#endif
