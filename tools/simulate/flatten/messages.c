#include "simulate/flatten/messages.h"

#include <dumpi/resolve.h>
#include <stdlib.h>

/* Cap on a rank's deferred waits, so that no simulator has to hold more requests. */
enum { MOST_DEFERRED = 1024, MOST_TAGS_REMEMBERED = 1 << 16 };

dry_run *messages_begin(plan *flat) {
    dry_run *all = memory_zeroed(1, sizeof *all);
    all->flat = flat;
    all->ranks = memory_zeroed(flat->size, sizeof(rank_state));
    all->ready.items = memory_zeroed(flat->size, sizeof(heap_item));
    /* A sender that never waits would run ahead without end. */
    all->needs_time_order = flat->matches_by_time || flat->options.is_for_replay;
    all->matcher = matching_for(flat->size);
    all->tags = TABLE_OF(int32_t);
    for (uint32_t rank = 0; rank < flat->size; rank++) {
        plan_rank *own = &flat->ranks[rank];
        rank_state *who = &all->ranks[rank];
        *who = (rank_state){.rank = rank, .about = own, .in = own->steps, .out.store = flat->stores};
        all->needs_time_order |= own->needs_time_order;
        who->shift_ns = flat->doubts & DUMPI_DOUBT_CLOCKS ? -own->begin_ns : 0;
        TAILQ_INIT(&who->deferred);
        TAILQ_INIT(&who->as_target);
        all->own_tags = own->own_tags > all->own_tags ? own->own_tags : all->own_tags;
        /* A target can be given steps before its first turn, and they must follow its MPI_Init. */
        step_log_next(&who->in, &who->call);
        step_log_append(&who->out, &who->call);
        step_log_next(&who->in, &who->current);
    }
    for (uint32_t rank = flat->size; rank-- > 0;)
        schedule_wake(all, &all->ranks[rank]);
    all->next_tag = all->own_tags;
    return all;
}

static void free_posting(dry_run *all, posting *end) {
    slots_give_back(&all->ranks[end->rank].pool, end->written.slot);
    all->deferred_waits -= end->is_deferred;
    end->next = all->spare;
    all->spare = end;
}

void messages_end(dry_run *all) {
    for (rank_state *who = all->ranks; who < all->ranks + all->flat->size; who++) {
        free(who->held.items);
        free(who->pool.spare.items);
        step_log_free(&who->in);
        all->flat->ranks[who->rank].steps = who->out;
    }
    for (size_t i = 0; i < all->allocated.count; i++)
        free(all->allocated.items[i]);
    free(all->allocated.items);
    matching_free(&all->matcher);
    table_free(&all->tags);
    free(all->ready.items);
    free(all->ranks);
    free(all);
}

/* ---- Tags ---- */

static int32_t fresh_tag(dry_run *all) {
    if (all->next_tag == INT32_MAX)
        all->next_tag = all->own_tags;
    return all->next_tag++;
}

/* The receive copies its send's tag, so forgetting one does no harm. */
static int32_t flat_tag(dry_run *all, const posting *send) {
    const untimed_step *given = &send->given;
    if (all->flat->options.unique_self_tags && given->peer == (int32_t)send->rank)
        return fresh_tag(all);
    if (given->context == CONTEXT_WORLD && given->tag < all->own_tags)
        return given->tag;
    /* These have one order at both ends whatever their tags are. */
    message_class kind = given->context % MESSAGE_CLASSES;
    bool in_order = kind == CLASS_COLLECTIVE || kind == CLASS_TRANSFER || kind == CLASS_FENCE;
    if (all->tags.count == MOST_TAGS_REMEMBERED)
        table_free(&all->tags);
    size_t known = all->tags.count;
    int32_t *tag = table_at(&all->tags, TABLE_KEY(given->context, in_order ? 0 : given->tag));
    return all->tags.count == known ? *tag : (*tag = fresh_tag(all));
}

/* ---- Waiting ---- */

static void write_wait(dry_run *all, posting *end) {
    if (end->state == POSTING_MATCHED)
        step_log_append_untimed(&all->ranks[end->rank].out,
                                &(untimed_step){STEP_WAIT, .slot = end->written.slot});
    free_posting(all, end);
}

static void wait_for_one(dry_run *all, posting_list *list, size_t *count, posting *end) {
    TAILQ_REMOVE(list, end, link);
    --*count;
    write_wait(all, end);
}

/* For a deferred wait whose end is no longer open. */
static void queue_deferred(dry_run *all, posting *end) {
    rank_state *who = &all->ranks[end->rank];
    if (end->state == POSTING_DROPPED ||
        (all->flat->options.is_for_replay && end->written.flags & STEP_BUFFERED)) {
        free_posting(all, end);
        return;
    }
    TAILQ_INSERT_TAIL(&who->deferred, end, link);
    who->deferred_count++;
}

void messages_defer_wait(dry_run *all, rank_state *who) {
    posting *end = awaited_end(who);
    who->held.items[who->current.untimed.slot] = NULL;
    end->is_deferred = true;
    schedule_add_deferred_wait(all);
    if (end->state != POSTING_OPEN)
        queue_deferred(all, end);
}

bool messages_wait(dry_run *all, rank_state *who) {
    posting *end = awaited_end(who);
    if (!end) /* its wait has been deferred */
        return true;
    if (end->written.flags & STEP_BUFFERED) {
        messages_defer_wait(all, who);
        return true;
    }
    end->is_awaited = end->state == POSTING_OPEN;
    if (end->is_awaited)
        return false;
    who->held.items[who->current.untimed.slot] = NULL;
    write_wait(all, end);
    return true;
}

void messages_write_deferred(dry_run *all, rank_state *who, int64_t ns) {
    while (who->deferred_count &&
           (who->deferred_count > MOST_DEFERRED || TAILQ_FIRST(&who->deferred)->posted_ns <= ns))
        wait_for_one(all, &who->deferred, &who->deferred_count, TAILQ_FIRST(&who->deferred));
}

void messages_sync_window(dry_run *all, rank_state *who) {
    for (posting *end = TAILQ_FIRST(&who->as_target), *next; end; end = next) {
        next = TAILQ_NEXT(end, link);
        if (end->given.context == who->current.untimed.context && end->given.tag < who->current.untimed.tag)
            wait_for_one(all, &who->as_target, &who->as_target_count, end);
    }
}

void messages_finish(dry_run *all, rank_state *who) {
    messages_write_deferred(all, who, INT64_MAX);
    while (who->as_target_count)
        wait_for_one(all, &who->as_target, &who->as_target_count, TAILQ_FIRST(&who->as_target));
}

/* ---- Posting ---- */

static posting *write_end(dry_run *all, rank_state *who, untimed_step given) {
    posting *end = all->spare ? all->spare : (*ARRAY_ADD(all->allocated) = memory_zeroed(1, sizeof *end));
    all->spare = end->next;
    end->given = end->written = given;
    end->rank = who->rank;
    end->state = POSTING_OPEN;
    end->is_deferred = end->is_awaited = false;
    end->posted_ns = schedule_time_of(who);
    end->written.slot = slots_take(&who->pool);
    const plan_options *options = &all->flat->options;
    if (posting_sends(end) || given.flags & STEP_ONE_SIDED) {
        end->written.tag = posting_sends(end) ? flat_tag(all, end) : 0;
        end->written.message = all->next_message++;
    }
    if (options->is_for_replay && posting_sends(end) && given.bytes <= options->eager_bytes &&
        !(given.flags & (STEP_SYNCHRONOUS | STEP_ONE_SIDED)))
        end->written.flags |= STEP_BUFFERED;
    end->place = step_log_append_untimed(&who->out, &end->written);
    return end;
}

static void set_outcome(dry_run *all, posting *end, posting_state state) {
    rank_state *who = &all->ranks[end->rank];
    end->state = (uint8_t)state;
    end->written.flags |= state == POSTING_DROPPED ? STEP_DROPPED : 0;
    if (state == POSTING_DROPPED || !posting_sends(end))
        step_log_amend(&who->out, end->place, &end->written);
    if (end->is_deferred)
        queue_deferred(all, end);
    else if (end->is_awaited)
        schedule_wake(all, who);
}

static void count_message(dry_run *all, const posting *end) {
    all->flat->messages++;
    all->flat->bytes += (uint64_t)end->given.bytes;
}

static void match(dry_run *all, posting *one, posting *other) {
    posting *send = posting_sends(one) ? one : other, *receive = send == one ? other : one;
    receive->written.peer = (int32_t)send->rank;
    receive->written.tag = send->written.tag;
    receive->written.message = send->written.message;
    receive->written.bytes = send->written.bytes;
    one->posted_ns = other->posted_ns = one->posted_ns > other->posted_ns ? one->posted_ns : other->posted_ns;
    bool kept = !((one->given.flags | other->given.flags) & STEP_OUTSIDE);
    if (kept) {
        count_message(all, send);
        all->flat->losses.guessed += posting_is_wildcard(receive);
    }
    set_outcome(all, send, kept ? POSTING_MATCHED : POSTING_DROPPED);
    set_outcome(all, receive, kept ? POSTING_MATCHED : POSTING_DROPPED);
}

static void drop(dry_run *all, posting *end) {
    plan_losses *losses = &all->flat->losses;
    if (!(end->given.flags & STEP_OUTSIDE))
        ++*(posting_sends(end) ? &losses->unmatched_sends : &losses->unmatched_receives);
    set_outcome(all, end, POSTING_DROPPED);
}

void messages_drop_unmatched(dry_run *all, posting *end) {
    matching_remove(&all->matcher, end);
    drop(all, end);
}

void messages_cancel(dry_run *all, rank_state *who) {
    posting *end = awaited_end(who);
    if (!(who->current.flags & STEP_CANCELLED) || !end || end->state != POSTING_OPEN)
        return;
    matching_remove(&all->matcher, end);
    set_outcome(all, end, POSTING_DROPPED);
}

bool messages_ended_before(const dry_run *all, const posting *receive, const rank_state *sender, int64_t ns) {
    int64_t error_ns = all->ranks[receive->rank].about->clock_error_ns + sender->about->clock_error_ns;
    return all->flat->matches_by_time && receive->given.over_ns + error_ns < ns;
}

/* Whether the other end was, or probably was, among the calls that the flight recorder dropped. */
static bool predates(const dry_run *all, const posting *end, const rank_state *peer) {
    if (!all->flat->matches_by_time || !peer->about->lacks_start)
        return false;
    int64_t first_ns = peer->about->begin_ns;
    return posting_sends(end) ? end->posted_ns < first_ns : messages_ended_before(all, end, peer, first_ns);
}

/* A receive that had ended before the next send began got an earlier one, which the trace has lost. */
static void match_or_queue(dry_run *all, posting *end) {
    for (posting *partner; (partner = matching_find(&all->matcher, end));) {
        posting *send = posting_sends(end) ? end : partner, *receive = send == end ? partner : end;
        if (end->given.flags & STEP_COLLECTIVE ||
            !messages_ended_before(all, receive, &all->ranks[send->rank], send->posted_ns)) {
            matching_remove(&all->matcher, partner);
            match(all, end, partner);
            return;
        }
        if (receive == end) {
            drop(all, end);
            return;
        }
        messages_drop_unmatched(all, partner);
    }
    matching_add(&all->matcher, end);
}

/* The target posts its end wherever it stands, which in the recorded run is where it was at that time. */
static void serve_transfer(dry_run *all, posting *end, rank_state *target) {
    if (all->flat->options.is_for_replay) {
        end->state = POSTING_MATCHED;
        count_message(all, end);
        return;
    }
    untimed_step mirrored = end->given;
    mirrored.kind = posting_sends(end) ? STEP_RECEIVE : STEP_SEND;
    mirrored.peer = (int32_t)end->rank;
    posting *mirror = write_end(all, target, mirrored);
    match(all, end, mirror);
    TAILQ_INSERT_TAIL(&target->as_target, mirror, link);
    if (++target->as_target_count > MOST_DEFERRED)
        wait_for_one(all, &target->as_target, &target->as_target_count, TAILQ_FIRST(&target->as_target));
}

void messages_post(dry_run *all, rank_state *who) {
    posting *end = write_end(all, who, who->current.untimed);
    ARRAY_REACH(who->held, who->current.untimed.slot);
    who->held.items[who->current.untimed.slot] = end;
    rank_state *peer = (uint32_t)end->given.peer < all->flat->size ? &all->ranks[end->given.peer] : NULL;
    bool is_transfer = end->given.flags & STEP_ONE_SIDED;
    bool is_reachable = peer ? peer->about->present : end->given.peer == DUMPI_RANK_ANY;
    if (!is_reachable ||
        (is_transfer ? !peer || end->given.flags & STEP_OUTSIDE : peer && predates(all, end, peer)))
        drop(all, end);
    else if (is_transfer)
        serve_transfer(all, end, peer);
    else
        match_or_queue(all, end);
}
