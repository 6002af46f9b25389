#include "flat/rehearsal.h"

#include "flat/knot.h"
#include "frame/progress.h"

enum { TURNS_PER_PROGRESS = 1 << 12 };

typedef struct rehearsal {
    troupe *all;
    uint32_t ended;
} rehearsal;

/* ---- Whole collectives ---- */

static void pass_gate(troupe *all, runner *who, bool kept) {
    all->flat->losses.lone_collectives += !kept && !(who->current.flags & STEP_OUTSIDE);
    who->current.flags |= kept ? 0 : STEP_DROPPED;
    tape_append(who->out, &who->current);
    tape_next(&who->in, &who->current);
    troupe_wake(all, who);
    all->at_gate--;
}

static bool is_same_collective(const step *one, const step *other) {
    return one->tag == other->tag && one->slot == other->slot && one->peer == other->peer &&
           !((one->flags ^ other->flags) & STEP_VARIED);
}

/* All ranks are there. Traces that lack their starts may begin with different collectives; those that not all
 * have are dropped. */
static void open_gate(troupe *all) {
    const runner *end = all->runners + all->flat->size;
    int32_t earliest = INT32_MAX, latest = 0;
    bool agree = true;
    uint16_t outside = 0;
    for (const runner *who = all->runners; who < end; who++) {
        earliest = who->current.tag < earliest ? who->current.tag : earliest;
        latest = who->current.tag > latest ? who->current.tag : latest;
        agree &= is_same_collective(&who->current, &all->runners->current);
        outside |= who->current.flags & STEP_OUTSIDE;
    }
    for (runner *who = all->runners; who < end; who++) {
        if (earliest != latest && who->current.tag == latest)
            continue;
        who->current.flags |= outside;
        pass_gate(all, who, agree && !outside);
    }
    all->first_absent = 0;
}

/* Once a rank has ended, no collective can have all its members. */
static void close_gate(troupe *all) {
    for (runner *who = all->runners; all->at_gate; who++)
        if (who->state == RUNNER_AT_GATE)
            pass_gate(all, who, false);
}

static void reach_gate(const rehearsal *self, runner *who) {
    who->state = RUNNER_AT_GATE;
    if (++self->all->at_gate == self->all->flat->size)
        open_gate(self->all);
    else if (self->ended)
        pass_gate(self->all, who, false);
}

/* ---- Turns ---- */

/* False if the turn is over and the step is still to be done. */
static bool take_step(rehearsal *self, runner *who) {
    troupe *all = self->all;
    switch (who->current.kind) {
    case STEP_CALL:
        troupe_reap(all, who, who->call.spans[CLOCK_WALL].end + who->shift_ns);
        if (all->ready.count && all->ready.items[0].ns < troupe_time_of(who)) {
            troupe_wake(all, who);
            return false;
        }
        who->call = who->current;
        tape_append(who->out, &who->current);
        return true;
    case STEP_SEND:
    case STEP_RECEIVE:
        troupe_post(all, who);
        return true;
    case STEP_WAIT:
        troupe_cancel(all, who);
        who->state = troupe_wait(all, who) ? RUNNER_READY : RUNNER_WAITING;
        return who->state == RUNNER_READY;
    case STEP_RELEASE:
        troupe_cancel(all, who);
        troupe_release(all, who);
        return true;
    case STEP_SETTLE:
        troupe_settle(all, who);
        return true;
    case STEP_WHOLE:
        reach_gate(self, who);
        return false;
    case STEP_END:
        who->state = RUNNER_ENDED;
        self->ended++;
        close_gate(all);
        return false;
    default:
        tape_append(who->out, &who->current);
        return true;
    }
}

static void show_progress(const troupe *all) {
    double read = 0, total = 1;
    for (const runner *who = all->runners; who < all->runners + all->flat->size; who++) {
        read += (double)who->in.blocks_read;
        total += (double)who->in.blocks.count;
    }
    progress_update(PLAN_SHARE * (1 + read / total) / 2);
}

/* A knot is looked for from the rank that stopped last, which is seldom far from it. */
static bool run_all(rehearsal *self) {
    troupe *all = self->all;
    runner *last = all->runners, *unended = all->runners;
    for (uint64_t turns = 1; self->ended < all->flat->size; turns++) {
        runner *who = troupe_next(all);
        if (!who) {
            while (unended->state == RUNNER_ENDED)
                unended++;
            if (!knot_untie(all, last->state == RUNNER_ENDED ? unended : last))
                return false;
            continue;
        }
        while (take_step(self, who))
            tape_next(&who->in, &who->current);
        last = who;
        if (turns % (TURNS_PER_PROGRESS + all->flat->size) == 0)
            show_progress(all);
    }
    return true;
}

static void finish_all(troupe *all) {
    for (uint32_t rank = 0; rank < all->flat->size; rank++)
        for (posting *end; (end = pairing_leftover(&all->book, rank));)
            troupe_abandon(all, end);
    for (runner *who = all->runners; who < all->runners + all->flat->size; who++) {
        troupe_finish(all, who);
        tape_append(who->out, &who->current);
    }
}

bool rehearsal_run(plan *flat) {
    rehearsal self = {.all = troupe_gather(flat)};
    bool finished = run_all(&self);
    if (finished)
        finish_all(self.all);
    troupe_free(self.all);
    return finished;
}
