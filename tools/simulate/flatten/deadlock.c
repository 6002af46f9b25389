#include "simulate/flatten/deadlock.h"

#include "lib/message.h"
#include "lib/units.h"
#include <stdlib.h>

enum { MOST_RANKS_SHOWN = 8 };

/* How far deferring a wait departs from the program, least first. MPI may buffer a standard send, and a
 * program that finished with a cycle of them shows that it did. */
typedef enum deferral_cost {
    MOVABLE_SEND,
    MOVABLE_RECEIVE,
    STANDARD_SEND,
    SYNCHRONOUS_SEND,
    RECEIVE,
    WHOLE_COLLECTIVE
} deferral_cost;

static deferral_cost deferral_cost_of(const rank_state *who) {
    if (who->state == RANK_IN_COLLECTIVE)
        return WHOLE_COLLECTIVE;
    const posting *end = awaited_end(who);
    uint16_t flags = who->current.flags;
    /* The order is a guess if several threads made the steps, and so is the partner if the start is missing.
     */
    bool is_guess = who->about->threaded || who->about->lacks_start;
    if (flags & (STEP_MOVABLE | STEP_OUTSIDE) || (is_guess && !(flags & STEP_HUNG)))
        return posting_sends(end) ? MOVABLE_SEND : MOVABLE_RECEIVE;
    return !posting_sends(end)                   ? RECEIVE
           : end->given.flags & STEP_SYNCHRONOUS ? SYNCHRONOUS_SEND
                                                 : STANDARD_SEND;
}

/* Any rank may be the sender for a wildcard, so this takes the one that is cheapest to unblock. */
static rank_state *likeliest_sender(const dry_run *all, const rank_state *who) {
    rank_state *best = NULL;
    for (rank_state *other = all->ranks; other < all->ranks + all->flat->size; other++)
        if (other != who && other->state != RANK_ENDED &&
            (!best || deferral_cost_of(other) < deferral_cost_of(best)))
            best = other;
    return best;
}

/* NULL if it waits for any rank, and all others have ended. */
static rank_state *blocker_of(dry_run *all, const rank_state *who) {
    if (who->state == RANK_IN_COLLECTIVE) {
        while (all->ranks[all->first_absent].state == RANK_IN_COLLECTIVE)
            all->first_absent++;
        return &all->ranks[all->first_absent];
    }
    int32_t peer = awaited_end(who)->given.peer;
    return peer == DUMPI_RANK_ANY ? likeliest_sender(all, who) : &all->ranks[peer];
}

static void print_wait(const rank_state *who, const char *ending) {
    const untimed_step *given = &awaited_end(who)->given;
    output text = output_in_memory();
    output_printf(&text, "  rank %u, in %s, waits ", who->rank, dumpi_signature_of(who->call.label)->name);
    if (given->kind == STEP_SEND)
        output_printf(&text, "for rank %d to receive %s bytes", given->peer,
                      units_count((uint64_t)given->bytes).text);
    else if (given->peer == DUMPI_RANK_ANY)
        output_text(&text, "for a message from any rank");
    else
        output_printf(&text, "for a message from rank %d", given->peer);
    if (!(given->flags & STEP_COLLECTIVE) && given->tag >= 0)
        output_printf(&text, " with tag %d", given->tag);
    message_say("%s%s", output_string(&text), ending);
    output_free(&text);
}

static void report_cycle(dry_run *all, const rank_state *first, bool has_standard_send) {
    message_say("deadlock in the simulation: a cycle of ranks, each waiting for the next");
    const rank_state *who = first;
    for (int shown = 0; shown < MOST_RANKS_SHOWN && (!shown || who != first); shown++) {
        print_wait(who, "");
        who = blocker_of(all, who);
    }
    if (who != first)
        message_say("  and so on");
    if (has_standard_send)
        message_say("a send above %s bytes waits for its receive; --eager-limit changes that",
                    units_count((uint64_t)all->flat->options.eager_bytes).text);
}

/* A rank whose trace lacks calls, such as its first or its last, might have sent or received in them. */
static bool drop_or_report(dry_run *all, rank_state *who, const rank_state *ended) {
    bool is_certain = ended ? ended->current.flags & STEP_FINALIZED && !ended->about->lacks_start &&
                                  !ended->about->lacks_calls
                            : !(all->flat->doubts & DUMPI_DOUBT_FILTERED);
    if (all->flat->options.is_for_replay && is_certain && deferral_cost_of(who) > MOVABLE_RECEIVE) {
        message_say("deadlock in the simulation: a message has no partner");
        print_wait(who, ended ? ", but that rank has ended" : ", but all others have ended");
        return false;
    }
    messages_drop_unmatched(all, awaited_end(who));
    return true;
}

static void defer_wait(dry_run *all, rank_state *who) {
    plan_losses *losses = &all->flat->losses;
    if (deferral_cost_of(who) > MOVABLE_RECEIVE)
        ++*(posting_sends(awaited_end(who)) ? &losses->delayed_sends : &losses->delayed_receives);
    messages_defer_wait(all, who);
    schedule_wake(all, who);
}

static int64_t return_time(const rank_state *who) {
    return who->call.spans[CLOCK_WALL].end + who->shift_ns;
}

/* Of waits that cost the same to defer, the one that ended first in the recorded run cannot have needed the
 * others. */
static bool is_cheaper(const rank_state *one, const rank_state *other) {
    deferral_cost left = deferral_cost_of(one), right = deferral_cost_of(other);
    return left != right ? left < right : return_time(one) < return_time(other);
}

static bool break_cycle(dry_run *all, rank_state *first) {
    ARRAY_OF(rank_state *) cycle = {0};
    rank_state *cheapest = first;
    bool lacks_calls = false, is_hung = true;
    for (rank_state *who = first; !cycle.count || who != first; who = blocker_of(all, who)) {
        *ARRAY_ADD(cycle) = who;
        cheapest = is_cheaper(who, cheapest) ? who : cheapest;
        lacks_calls |= who->about->lacks_calls;
        is_hung &= !!(who->current.flags & STEP_HUNG);
    }
    deferral_cost least = deferral_cost_of(cheapest);
    bool may_break =
        !all->flat->options.is_for_replay || least <= MOVABLE_RECEIVE || (lacks_calls && !is_hung);
    if (!may_break)
        report_cycle(all, first, least == STANDARD_SEND);
    /* With only one send of a ring deferred, the others would follow it one by one instead of side by side.
     */
    for (size_t i = 0; may_break && i < cycle.count; i++)
        if (least == STANDARD_SEND ? deferral_cost_of(cycle.items[i]) == least : cycle.items[i] == cheapest)
            defer_wait(all, cycle.items[i]);
    free(cycle.items);
    return may_break;
}

static bool awaits_lost_message(const dry_run *all, const rank_state *who, const rank_state *sender) {
    const posting *end = who->state == RANK_WAITING ? awaited_end(who) : NULL;
    return end && !posting_sends(end) && !(end->given.flags & STEP_COLLECTIVE) &&
           end->given.peer == (int32_t)sender->rank &&
           messages_ended_before(all, end, sender, schedule_time_of(sender));
}

bool deadlock_break(dry_run *all, rank_state *start) {
    uint64_t visit = ++all->visits;
    rank_state *who = start;
    while (who->visit != visit) {
        who->visit = visit;
        rank_state *next = blocker_of(all, who);
        if (!next || next->state == RANK_ENDED)
            return drop_or_report(all, who, next);
        if (awaits_lost_message(all, who, next)) {
            messages_drop_unmatched(all, awaited_end(who));
            return true;
        }
        who = next;
    }
    return break_cycle(all, who);
}
