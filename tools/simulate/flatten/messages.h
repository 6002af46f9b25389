/* The messages of a dry run: posting them, matching them, and writing their waits. */
#ifndef DUMPI_SIMULATE_FLATTEN_MESSAGES_H
#define DUMPI_SIMULATE_FLATTEN_MESSAGES_H

#include "simulate/flatten/schedule.h"

/* Takes the first pass's logs from the plan, and at the end gives it the new ones. All ranks are ready. */
dry_run *messages_begin(plan *flat);
void messages_end(dry_run *all);

/* Carries out the current send or receive. */
void messages_post(dry_run *all, rank_state *who);

static inline posting *awaited_end(const rank_state *who) {
    return who->held.items[who->current.untimed.slot];
}

/* Carries out the current wait. False if the rank has to wait. */
bool messages_wait(dry_run *all, rank_state *who);
/* Frees the current slot and defers its wait, which is written once it cannot block. */
void messages_defer_wait(dry_run *all, rank_state *who);
/* Carries out STEP_CANCELLED, if the current wait or release has it. */
void messages_cancel(dry_run *all, rank_state *who);
/* Whether, by the recorded times, the receive had ended before `sender` began a call at `ns`. */
bool messages_ended_before(const dry_run *all, const posting *receive, const rank_state *sender, int64_t ns);
/* Drops an open end that will find no partner. */
void messages_drop_unmatched(dry_run *all, posting *end);

/* Writes the deferred waits whose partners had been posted by `ns` in the recorded run. */
void messages_write_deferred(dry_run *all, rank_state *who, int64_t ns);
/* Carries out the current STEP_WINDOW_SYNC. */
void messages_sync_window(dry_run *all, rank_state *who);
/* Writes all waits that are left. Nothing is open any more. */
void messages_finish(dry_run *all, rank_state *who);

#endif
