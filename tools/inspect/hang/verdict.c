#include "inspect/hang/verdict.h"

#include "lib/table.h"
#include <stdlib.h>

/* Starts by taking every waiting rank to be stuck, and frees those whose needs can be met, until none can. */
typedef struct reduction {
    const job *whole;
    bool *stuck;
} reduction;

static bool is_open(const operation *part) {
    return part->needs->kind != NEED_NOBODY;
}

static bool is_surely_open(const operation *part) {
    return is_open(part) && part->needs->kind != NEED_UNKNOWN && !part->unsure;
}

/* Whether each open operation must complete. If not, one of them is taken to suffice: it does in a Waitany,
 * and in a Waitall of operations that may be complete already, all that is known is that one is not. */
static bool needs_every(const thread_wait *waiting) {
    for (size_t i = 0; !waiting->any && i < waiting->operations.count; i++)
        if (is_surely_open(&waiting->operations.items[i]))
            return true;
    return false;
}

static bool is_blocked(const thread_wait *waiting) {
    size_t open = 0;
    for (size_t i = 0; i < waiting->operations.count; i++)
        open += is_open(&waiting->operations.items[i]);
    return open && (!waiting->any || open == waiting->operations.count);
}

/* Calls `visit` on the operations that decide whether a rank goes on, until it returns true. */
static bool each_deciding(const rank_status *rank, bool (*visit)(void *, const operation *), void *context) {
    for (size_t i = 0; i < rank->waits.count; i++) {
        const thread_wait *waiting = &rank->waits.items[i];
        bool every = needs_every(waiting), blocked = is_blocked(waiting);
        for (size_t j = 0; blocked && j < waiting->operations.count; j++) {
            const operation *part = &waiting->operations.items[j];
            if ((every ? is_surely_open(part) : is_open(part)) && visit(context, part))
                return true;
        }
    }
    return false;
}

/* The first needed rank, other than `except`, that is stuck or is not; else NO_RANK. */
static int64_t find_needed(const reduction *state, const need *wanted, bool stuck, int64_t except) {
    for (size_t i = 0; i < wanted->ranks.count; i++)
        for (uint32_t world = wanted->ranks.items[i].first; world <= wanted->ranks.items[i].last; world++)
            if (state->stuck[world] == stuck && world != except)
                return world;
    return NO_RANK;
}

static bool can_be_met(const reduction *state, const need *wanted) {
    if (wanted->kind == NEED_ALL)
        return find_needed(state, wanted, true, NO_RANK) == NO_RANK;
    return wanted->kind != NEED_ANY || wanted->unknown_members ||
           find_needed(state, wanted, false, NO_RANK) != NO_RANK;
}

static bool can_end(const reduction *state, const thread_wait *waiting) {
    if (!is_blocked(waiting))
        return true;
    bool every = needs_every(waiting);
    for (size_t i = 0; i < waiting->operations.count; i++) {
        const operation *part = &waiting->operations.items[i];
        if ((every ? is_surely_open(part) : is_open(part)) && can_be_met(state, part->needs) != every)
            return !every;
    }
    return every;
}

static bool can_go_on(const reduction *state, const rank_status *rank) {
    for (size_t i = 0; i < rank->waits.count; i++)
        if (can_end(state, &rank->waits.items[i]))
            return true;
    return false;
}

static bool has_ended(rank_state state) {
    return state == RANK_FINALIZED || state == RANK_EXITED;
}

/* A rank that waits may still send or receive, from another thread or between its polls. */
static bool may_act_outside_wait(const rank_status *rank) {
    return rank->has_idle_thread || rank->works_between_polls;
}

/* Returns whether a waiting rank is left stuck. */
static bool reduce(reduction *state, bool counts_outside_work) {
    const job *whole = state->whole;
    for (uint32_t world = 0; world < whole->size; world++) {
        rank_state now = job_state_of(whole, world);
        state->stuck[world] =
            has_ended(now) ||
            (now == RANK_WAITING && !(counts_outside_work && may_act_outside_wait(whole->ranks[world])));
    }
    bool left = false;
    /* Passes alternate in direction, so that a chain of neighbours resolves in one. */
    for (bool changed = true, backwards = false; changed; backwards = !backwards) {
        changed = left = false;
        for (uint32_t i = 0; i < whole->size; i++) {
            uint32_t world = backwards ? whole->size - 1 - i : i;
            if (!state->stuck[world] || job_state_of(whole, world) != RANK_WAITING)
                continue;
            state->stuck[world] = !can_go_on(state, whole->ranks[world]);
            changed |= !state->stuck[world];
            left |= state->stuck[world];
        }
    }
    return left;
}

typedef struct step {
    const reduction *state;
    uint32_t from;
    int64_t to;
    bool inexact;
} step;

static bool take_step(void *context, const operation *part) {
    step *next = context;
    if (can_be_met(next->state, part->needs))
        return false;
    next->to = find_needed(next->state, part->needs, true, next->from);
    if (next->to == NO_RANK)
        next->to = next->from;
    next->inexact = part->inexact;
    return true;
}

/* Follows each stuck rank to a stuck one that it needs, which ends in a cycle or at a rank that has ended. */
static void trace_cycles(const reduction *state, verdict *found) {
    const job *whole = state->whole;
    uint32_t *walk_of = memory_zeroed(whole->size, sizeof *walk_of),
             *next_of = memory_zeroed(whole->size, sizeof *next_of);
    for (uint32_t start = 0; start < whole->size; start++) {
        if (!state->stuck[start] || walk_of[start] || job_state_of(whole, start) != RANK_WAITING)
            continue;
        uint32_t at = start;
        for (; !walk_of[at] && job_state_of(whole, at) == RANK_WAITING; at = next_of[at]) {
            step next = {state, at, at, false};
            each_deciding(whole->ranks[at], take_step, &next);
            found->inexact |= next.inexact;
            walk_of[at] = start + 1;
            next_of[at] = (uint32_t)next.to;
        }
        if (job_state_of(whole, at) != RANK_WAITING) {
            ranges_add(&found->culprits, at);
        } else if (walk_of[at] == start + 1) {
            rank_chain *cycle = ARRAY_ADD(found->cycles);
            for (uint32_t on = at; !cycle->count || on != at; on = next_of[on])
                *ARRAY_ADD(*cycle) = on;
        }
    }
    free(walk_of);
    free(next_of);
}

typedef struct demand {
    table seen; /* the needs that have been added */
    ranges of_all, of_any;
    bool found, unknown;
} demand;

static bool add_demand(void *context, const operation *part) {
    demand *sum = context;
    bool *seen = table_at(&sum->seen, TABLE_KEY((intptr_t)part->needs));
    if (!*seen)
        ranges_add_all(part->needs->kind == NEED_ALL ? &sum->of_all : &sum->of_any, &part->needs->ranks);
    *seen = true;
    sum->found |= part->needs->kind != NEED_UNKNOWN;
    sum->unknown |= part->needs->kind == NEED_UNKNOWN;
    return false;
}

static void pick_culprits(job *whole, const ranges *needed) {
    for (size_t i = 0; i < needed->count; i++) {
        for (uint32_t world = needed->items[i].first; world <= needed->items[i].last; world++) {
            bool blocked = ranges_contain(&whole->found.blocked, world);
            if (!has_ended(job_state_of(whole, world)) &&
                (!blocked || may_act_outside_wait(whole->ranks[world])))
                ranges_add(&whole->found.culprits, world);
        }
    }
}

/* A running rank that has stayed in one call is waiting for something, whatever the trace says. */
static bool stands_still(const rank_status *rank) {
    return rank->running && rank->state == RANK_WAITING;
}

static bool may_wait_unseen(const rank_status *rank) {
    return rank->calls_filtered && rank->state == RANK_OUTSIDE;
}

/* A job that is stopped at any moment has some ranks that wait for others. */
static void compare_with_earlier_waits(job *whole) {
    verdict *found = &whole->found;
    found->is_progressing = found->is_undated = found->blocked.count > 0;
    for (uint32_t world = 0; world < whole->size; world++) {
        const rank_status *rank = whole->ranks[world];
        bool is_blocked = ranges_contain(&found->blocked, world), is_usual = !is_blocked,
             is_undated = !is_blocked;
        for (size_t i = 0; is_blocked && i < rank->waits.count; i++) {
            is_usual |= rank->waits.items[i].is_usual;
            is_undated |= rank->waits.items[i].is_repeat && !rank->waits.items[i].age_ns;
        }
        bool has_aborted = job_state_of(whole, world) == RANK_ABORTED;
        found->is_progressing &= is_usual && !has_aborted;
        found->is_undated &= is_undated && !has_aborted;
    }
}

static verdict_kind blame(job *whole, const demand *sum) {
    pick_culprits(whole, &sum->of_all);
    if (!whole->found.culprits.count)
        pick_culprits(whole, &sum->of_any);
    const ranges *culprits = &whole->found.culprits;
    for (size_t i = 0; i < culprits->count; i++)
        for (uint32_t world = culprits->items[i].first; world <= culprits->items[i].last; world++)
            if (job_state_of(whole, world) != RANK_UNKNOWN)
                return VERDICT_HELD_UP;
    bool unknown = sum->unknown || whole->found.blocked.count;
    for (uint32_t world = 0; world < whole->size; world++)
        unknown |= job_state_of(whole, world) == RANK_UNKNOWN || stands_still(whole->ranks[world]) ||
                   may_wait_unseen(whole->ranks[world]);
    return unknown ? VERDICT_UNKNOWN : VERDICT_NONE;
}

/* Totals do not tell what a rank has posted, so nothing is known of whom any rank waits for. */
static verdict_kind judge_profiles(const job *whole) {
    for (uint32_t world = 0; world < whole->size; world++)
        if (job_state_of(whole, world) != RANK_FINALIZED)
            return VERDICT_UNKNOWN;
    return VERDICT_NONE;
}

void verdict_reach(job *whole) {
    if (whole->has_profiles) {
        whole->found.kind = judge_profiles(whole);
        return;
    }
    demand sum = {.seen = TABLE_OF(bool)};
    for (uint32_t world = 0; world < whole->size; world++) {
        sum.found = false;
        if (whole->ranks[world])
            each_deciding(whole->ranks[world], add_demand, &sum);
        if (sum.found)
            ranges_add(&whole->found.blocked, world);
    }
    reduction state = {whole, memory_zeroed(whole->size, sizeof(bool))};
    whole->found.kind = reduce(&state, true)    ? VERDICT_DEADLOCK
                        : reduce(&state, false) ? VERDICT_POSSIBLE_DEADLOCK
                                                : blame(whole, &sum);
    if (whole->found.kind == VERDICT_HELD_UP)
        compare_with_earlier_waits(whole);
    if (whole->found.is_progressing) {
        whole->found.kind = VERDICT_NONE;
        ranges_free(&whole->found.culprits);
    }
    if (whole->found.kind >= VERDICT_POSSIBLE_DEADLOCK)
        trace_cycles(&state, &whole->found);
    free(state.stuck);
    table_free(&sum.seen);
    ranges_free(&sum.of_all);
    ranges_free(&sum.of_any);
}
