#include "simulate/flatten/dry_run.h"

#include "lib/progress.h"
#include "simulate/flatten/deadlock.h"

enum { TURNS_PER_PROGRESS = 1 << 12 };

/* ---- Whole collectives ---- */

static void leave_collective(dry_run *all, rank_state *who, bool kept) {
    all->flat->losses.unmatched_collectives += !kept && !(who->current.flags & STEP_OUTSIDE);
    who->current.flags |= kept ? 0 : STEP_DROPPED;
    step_log_append(&who->out, &who->current);
    step_log_next(&who->in, &who->current);
    schedule_wake(all, who);
    all->in_collective--;
}

static bool is_same_collective(const untimed_step *one, const untimed_step *other) {
    return one->tag == other->tag && one->slot == other->slot && one->peer == other->peer &&
           !((one->flags ^ other->flags) & STEP_VARIED);
}

/* All ranks are there. Traces that lack their starts may begin with different collectives; those that not all
 * have are dropped. */
static void complete_collective(dry_run *all) {
    const rank_state *end = all->ranks + all->flat->size;
    int32_t earliest = INT32_MAX, latest = 0;
    bool agree = true;
    uint16_t outside = 0;
    for (const rank_state *who = all->ranks; who < end; who++) {
        earliest = who->current.untimed.tag < earliest ? who->current.untimed.tag : earliest;
        latest = who->current.untimed.tag > latest ? who->current.untimed.tag : latest;
        agree &= is_same_collective(&who->current.untimed, &all->ranks->current.untimed);
        outside |= who->current.flags & STEP_OUTSIDE;
    }
    for (rank_state *who = all->ranks; who < end; who++) {
        if (earliest != latest && who->current.untimed.tag == latest)
            continue;
        who->current.flags |= outside;
        leave_collective(all, who, agree && !outside);
    }
    all->first_absent = 0;
}

/* Once a rank has ended, no collective can have all its members. */
static void drop_collective(dry_run *all) {
    for (rank_state *who = all->ranks; all->in_collective; who++)
        if (who->state == RANK_IN_COLLECTIVE)
            leave_collective(all, who, false);
}

static void enter_collective(dry_run *all, rank_state *who) {
    who->state = RANK_IN_COLLECTIVE;
    if (++all->in_collective == all->flat->size)
        complete_collective(all);
    else if (all->ended)
        leave_collective(all, who, false);
}

/* ---- Turns ---- */

/* Returns false if the rank has to stop, with the step still to be done. */
static bool take_step(dry_run *all, rank_state *who) {
    switch (who->current.kind) {
    case STEP_CALL:
        messages_write_deferred(all, who, who->call.spans[CLOCK_WALL].end + who->shift_ns);
        if (schedule_must_yield(all, who)) {
            schedule_wake(all, who);
            return false;
        }
        who->call = who->current;
        step_log_append(&who->out, &who->current);
        return true;
    case STEP_SEND:
    case STEP_RECEIVE:
        messages_post(all, who);
        return true;
    case STEP_WAIT:
        messages_cancel(all, who);
        who->state = messages_wait(all, who) ? RANK_READY : RANK_WAITING;
        return who->state == RANK_READY;
    case STEP_RELEASE:
        messages_cancel(all, who);
        messages_defer_wait(all, who);
        return true;
    case STEP_WINDOW_SYNC:
        messages_sync_window(all, who);
        return true;
    case STEP_WHOLE:
        enter_collective(all, who);
        return false;
    case STEP_END:
        who->state = RANK_ENDED;
        all->ended++;
        drop_collective(all);
        return false;
    default:
        step_log_append(&who->out, &who->current);
        return true;
    }
}

static void show_progress(const dry_run *all) {
    double read = 0, total = 1;
    for (const rank_state *who = all->ranks; who < all->ranks + all->flat->size; who++) {
        read += (double)who->in.blocks_read;
        total += (double)who->in.blocks.count;
    }
    progress_update(read / total);
}

/* A deadlock is looked for from the rank that stopped last, which is seldom far from it. */
static bool run_all(dry_run *all) {
    rank_state *last = all->ranks, *unended = all->ranks;
    for (uint64_t turns = 1; all->ended < all->flat->size; turns++) {
        rank_state *who = schedule_next(all);
        if (!who) {
            while (unended->state == RANK_ENDED)
                unended++;
            if (!deadlock_break(all, last->state == RANK_ENDED ? unended : last))
                return false;
            continue;
        }
        while (take_step(all, who))
            step_log_next(&who->in, &who->current);
        if (who->in.store->file.error)
            return false;
        last = who;
        if (turns % (TURNS_PER_PROGRESS + all->flat->size) == 0)
            show_progress(all);
    }
    return true;
}

static void finish_all(dry_run *all) {
    for (uint32_t rank = 0; rank < all->flat->size; rank++)
        for (posting *end; (end = matching_leftover(&all->matcher, rank));)
            messages_drop_unmatched(all, end);
    for (rank_state *who = all->ranks; who < all->ranks + all->flat->size; who++) {
        messages_finish(all, who);
        step_log_append(&who->out, &who->current);
    }
}

bool dry_run_perform(plan *flat) {
    dry_run *all = messages_begin(flat);
    bool finished = run_all(all);
    if (finished)
        finish_all(all);
    messages_end(all);
    return finished;
}
