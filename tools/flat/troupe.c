#include "flat/troupe.h"

#include <dumpi/resolve.h>
#include <stdlib.h>

/* More loose ends than this are waited for at once, so that no simulator has to hold them all. */
enum { MOST_LOOSE = 1024, MOST_TAGS_REMEMBERED = 1 << 16 };

troupe *troupe_gather(plan *flat) {
    troupe *all = memory_zeroed(1, sizeof *all);
    all->flat = flat;
    all->runners = memory_zeroed(flat->size, sizeof(runner));
    all->book = pairing_for(flat->size);
    all->tags = TABLE_OF(int32_t);
    for (uint32_t rank = 0; rank < flat->size; rank++) {
        lane *own = &flat->lanes[rank];
        runner *who = &all->runners[rank];
        *who = (runner){.rank = rank, .about = own, .in = own->steps, .out = &own->steps};
        own->steps = (tape){.store = who->in.store};
        who->shift_ns = flat->doubts & DUMPI_DOUBT_CLOCKS ? -own->begin_ns : 0;
        TAILQ_INIT(&who->ripe);
        TAILQ_INIT(&who->duties);
        all->own_tags = own->own_tags > all->own_tags ? own->own_tags : all->own_tags;
        /* A target can be given steps before its first turn, and they must follow its MPI_Init. */
        tape_next(&who->in, &who->call);
        tape_append(who->out, &who->call);
        tape_next(&who->in, &who->current);
        troupe_wake(all, who);
    }
    all->next_tag = all->own_tags;
    return all;
}

static void recycle(troupe *all, posting *end) {
    slots_give_back(&all->runners[end->rank].pool, end->written.slot);
    end->next = all->spare;
    all->spare = end;
}

static void recycle_list(troupe *all, posting_list *list) {
    for (posting *end = TAILQ_FIRST(list); end; end = TAILQ_NEXT(end, link))
        recycle(all, end);
}

void troupe_free(troupe *all) {
    for (uint32_t rank = 0; rank < all->flat->size; rank++) {
        for (posting *end; (end = pairing_leftover(&all->book, rank));) {
            pairing_withdraw(&all->book, end);
            if (end->is_loose)
                recycle(all, end);
        }
    }
    for (runner *who = all->runners; who < all->runners + all->flat->size; who++) {
        recycle_list(all, &who->ripe);
        recycle_list(all, &who->duties);
        for (size_t slot = 0; slot < who->held.count; slot++)
            free(who->held.items[slot]);
        free(who->held.items);
        free(who->pool.spare.items);
        tape_free(&who->in);
    }
    for (posting *end; (end = all->spare); free(end))
        all->spare = end->next;
    pairing_free(&all->book);
    table_free(&all->tags);
    free(all->ready.items);
    free(all->runners);
    free(all);
}

/* ---- Turns ---- */

int64_t troupe_time_of(const runner *who) {
    return (who->current.kind == STEP_CALL ? &who->current : &who->call)->spans[CLOCK_WALL].start +
           who->shift_ns;
}

static bool is_before(turn left, turn right) {
    return left.ns != right.ns ? left.ns < right.ns : left.rank < right.rank;
}

void troupe_wake(troupe *all, runner *who) {
    turn added = {troupe_time_of(who), who->rank};
    size_t at = all->ready.count;
    (void)ARRAY_ADD(all->ready);
    for (; at && is_before(added, all->ready.items[(at - 1) / 2]); at = (at - 1) / 2)
        all->ready.items[at] = all->ready.items[(at - 1) / 2];
    all->ready.items[at] = added;
    who->state = RUNNER_READY;
}

runner *troupe_next(troupe *all) {
    if (!all->ready.count)
        return NULL;
    turn *heap = all->ready.items, first = heap[0], moved = heap[--all->ready.count];
    size_t at = 0;
    for (size_t child; (child = 2 * at + 1) < all->ready.count; at = child) {
        child += child + 1 < all->ready.count && is_before(heap[child + 1], heap[child]);
        if (!is_before(heap[child], moved))
            break;
        heap[at] = heap[child];
    }
    heap[at] = moved;
    return &all->runners[first.rank];
}

/* ---- Tags ---- */

static int32_t fresh_tag(troupe *all) {
    if (all->next_tag == INT32_MAX)
        all->next_tag = all->own_tags;
    return all->next_tag++;
}

/* The receive copies its send's tag, so forgetting one does no harm. */
static int32_t flat_tag(troupe *all, const posting *send) {
    const step *given = &send->given;
    if (all->flat->options.unique_self_tags && given->peer == (int32_t)send->rank)
        return fresh_tag(all);
    if (given->context == CONTEXT_WORLD && given->tag < all->own_tags)
        return given->tag;
    /* These have one order at both ends whatever their tags are. */
    traffic kind = given->context % TRAFFIC_KINDS;
    bool in_order = kind == TRAFFIC_COLLECTIVE || kind == TRAFFIC_TRANSFER || kind == TRAFFIC_FENCE;
    if (all->tags.count == MOST_TAGS_REMEMBERED)
        table_free(&all->tags);
    size_t known = all->tags.count;
    int32_t *tag = table_at(&all->tags, TABLE_KEY(given->context, in_order ? 0 : given->tag));
    return all->tags.count == known ? *tag : (*tag = fresh_tag(all));
}

/* ---- Waiting ---- */

static void write_wait(troupe *all, posting *end) {
    if (end->state == POSTING_PAIRED)
        tape_append(all->runners[end->rank].out, &(step){.kind = STEP_WAIT, .slot = end->written.slot});
    recycle(all, end);
}

static void reap_one(troupe *all, posting_list *list, size_t *count, posting *end) {
    TAILQ_REMOVE(list, end, link);
    --*count;
    write_wait(all, end);
}

/* For a loose end that is no longer open. */
static void shelve(troupe *all, posting *end) {
    runner *who = &all->runners[end->rank];
    if (end->state == POSTING_DROPPED ||
        (all->flat->options.faithful && end->written.flags & STEP_BUFFERED)) {
        recycle(all, end);
        return;
    }
    TAILQ_INSERT_TAIL(&who->ripe, end, link);
    who->ripe_count++;
}

void troupe_release(troupe *all, runner *who) {
    posting *end = troupe_awaited(who);
    who->held.items[who->current.slot] = NULL;
    end->is_loose = true;
    if (end->state != POSTING_OPEN)
        shelve(all, end);
}

bool troupe_wait(troupe *all, runner *who) {
    posting *end = troupe_awaited(who);
    if (!end) /* its wait has been put off */
        return true;
    if (end->written.flags & STEP_BUFFERED) {
        troupe_release(all, who);
        return true;
    }
    if (end->state == POSTING_OPEN)
        return false;
    who->held.items[who->current.slot] = NULL;
    write_wait(all, end);
    return true;
}

void troupe_reap(troupe *all, runner *who, int64_t ns) {
    while (who->ripe_count && (who->ripe_count > MOST_LOOSE || TAILQ_FIRST(&who->ripe)->posted_ns <= ns))
        reap_one(all, &who->ripe, &who->ripe_count, TAILQ_FIRST(&who->ripe));
}

void troupe_settle(troupe *all, runner *who) {
    for (posting *end = TAILQ_FIRST(&who->duties), *next; end; end = next) {
        next = TAILQ_NEXT(end, link);
        if (end->given.context == who->current.context && end->given.tag < who->current.tag)
            reap_one(all, &who->duties, &who->duty_count, end);
    }
}

void troupe_finish(troupe *all, runner *who) {
    troupe_reap(all, who, INT64_MAX);
    while (who->duty_count)
        reap_one(all, &who->duties, &who->duty_count, TAILQ_FIRST(&who->duties));
}

/* ---- Posting ---- */

static posting *write_end(troupe *all, runner *who, step given) {
    posting *end = all->spare ? all->spare : memory_zeroed(1, sizeof *end);
    all->spare = end->next;
    *end = (posting){.given = given, .written = given, .rank = who->rank, .posted_ns = troupe_time_of(who)};
    end->written.slot = slots_take(&who->pool);
    const plan_options *options = &all->flat->options;
    if (posting_sends(end) || given.flags & STEP_ONE_SIDED) {
        end->written.tag = posting_sends(end) ? flat_tag(all, end) : 0;
        end->written.message = all->next_message++;
    }
    if (options->faithful && posting_sends(end) && given.bytes <= options->eager_bytes &&
        !(given.flags & (STEP_SYNCHRONOUS | STEP_ONE_SIDED)))
        end->written.flags |= STEP_BUFFERED;
    end->place = tape_append(who->out, &end->written);
    return end;
}

static void conclude(troupe *all, posting *end, posting_state state) {
    runner *who = &all->runners[end->rank];
    end->state = state;
    end->written.flags |= state == POSTING_DROPPED ? STEP_DROPPED : 0;
    if (state == POSTING_DROPPED || !posting_sends(end))
        tape_amend(who->out, end->place, &end->written);
    if (end->is_loose)
        shelve(all, end);
    else if (who->state == RUNNER_WAITING && troupe_awaited(who) == end)
        troupe_wake(all, who);
}

static void count_message(troupe *all, const posting *end) {
    all->flat->messages++;
    all->flat->bytes += (uint64_t)end->given.bytes;
}

static void join(troupe *all, posting *one, posting *other) {
    posting *send = posting_sends(one) ? one : other, *receive = send == one ? other : one;
    receive->written.peer = (int32_t)send->rank;
    receive->written.tag = send->written.tag;
    receive->written.message = send->written.message;
    receive->written.bytes = send->written.bytes;
    one->posted_ns = other->posted_ns = one->posted_ns > other->posted_ns ? one->posted_ns : other->posted_ns;
    bool kept = !((one->given.flags | other->given.flags) & STEP_OUTSIDE);
    if (kept) {
        count_message(all, send);
        all->flat->losses.guessed += posting_is_wild(receive);
    }
    conclude(all, send, kept ? POSTING_PAIRED : POSTING_DROPPED);
    conclude(all, receive, kept ? POSTING_PAIRED : POSTING_DROPPED);
}

static void drop(troupe *all, posting *end) {
    plan_losses *losses = &all->flat->losses;
    if (!(end->given.flags & STEP_OUTSIDE))
        ++*(posting_sends(end) ? &losses->lone_sends : &losses->lone_receives);
    conclude(all, end, POSTING_DROPPED);
}

void troupe_abandon(troupe *all, posting *end) {
    pairing_withdraw(&all->book, end);
    drop(all, end);
}

void troupe_cancel(troupe *all, runner *who) {
    posting *end = troupe_awaited(who);
    if (!(who->current.flags & STEP_CANCELLED) || !end || end->state != POSTING_OPEN)
        return;
    pairing_withdraw(&all->book, end);
    conclude(all, end, POSTING_DROPPED);
}

bool troupe_ended_before(const troupe *all, const posting *receive, const runner *sender, int64_t ns) {
    int64_t error_ns = all->runners[receive->rank].about->clock_error_ns + sender->about->clock_error_ns;
    return all->flat->pairs_by_time && receive->given.over_ns + error_ns < ns;
}

/* Whether the other end was, or probably was, among the calls that the flight recorder dropped. */
static bool predates(const troupe *all, const posting *end, const runner *peer) {
    if (!all->flat->pairs_by_time || !peer->about->lacks_start)
        return false;
    int64_t first_ns = peer->about->begin_ns;
    return posting_sends(end) ? end->posted_ns < first_ns : troupe_ended_before(all, end, peer, first_ns);
}

/* A receive that had ended before the next send began got an earlier one, which the trace has lost. */
static void offer(troupe *all, posting *end) {
    for (posting *partner; (partner = pairing_find(&all->book, end));) {
        posting *send = posting_sends(end) ? end : partner, *receive = send == end ? partner : end;
        if (end->given.flags & STEP_COLLECTIVE ||
            !troupe_ended_before(all, receive, &all->runners[send->rank], send->posted_ns)) {
            pairing_withdraw(&all->book, partner);
            join(all, end, partner);
            return;
        }
        if (receive == end) {
            drop(all, end);
            return;
        }
        troupe_abandon(all, partner);
    }
    pairing_enter(&all->book, end);
}

/* The target posts its end wherever it stands, which in the recorded run is where it was at that time. */
static void serve_transfer(troupe *all, posting *end, runner *target) {
    if (all->flat->options.faithful) {
        end->state = POSTING_PAIRED;
        count_message(all, end);
        return;
    }
    step mirrored = end->given;
    mirrored.kind = posting_sends(end) ? STEP_RECEIVE : STEP_SEND;
    mirrored.peer = (int32_t)end->rank;
    posting *duty = write_end(all, target, mirrored);
    join(all, end, duty);
    TAILQ_INSERT_TAIL(&target->duties, duty, link);
    if (++target->duty_count > MOST_LOOSE)
        reap_one(all, &target->duties, &target->duty_count, TAILQ_FIRST(&target->duties));
}

void troupe_post(troupe *all, runner *who) {
    posting *end = write_end(all, who, who->current);
    ARRAY_REACH(who->held, who->current.slot);
    who->held.items[who->current.slot] = end;
    runner *peer = (uint32_t)end->given.peer < all->flat->size ? &all->runners[end->given.peer] : NULL;
    bool is_transfer = end->given.flags & STEP_ONE_SIDED;
    bool is_reachable = peer ? peer->about->present : end->given.peer == DUMPI_RANK_ANY;
    if (!is_reachable ||
        (is_transfer ? !peer || end->given.flags & STEP_OUTSIDE : peer && predates(all, end, peer)))
        drop(all, end);
    else if (is_transfer)
        serve_transfer(all, end, peer);
    else
        offer(all, end);
}
