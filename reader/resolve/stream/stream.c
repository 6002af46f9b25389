/* Merges the ranks, and turns what they and the matcher find into events. */
#include "resolve/match/matcher.h"
#include "resolve/stream/schedule.h"

#include "base/error.h"
#include "trace/trace.h"
#include <stdlib.h>

enum {
    ALL_FLAGS = 2 * DUMPI_STREAM_EAGER - 1,
    CALLS_PER_TURN = 256, /* of an untimed or eager stream */
    /* Where times do not keep the ranks abreast, how many unmatched operations make one wait for the rest. */
    FIRST_BACKLOG_LIMIT = 64
};

typedef struct failure {
    dumpi_result result;
    char *message;
} failure;

struct dumpi_stream {
    rank_common common;
    matcher with;
    schedule turns;
    dumpi_event event;
    rank_reader *given;   /* whose call or end the last event was */
    rank_reader *reading; /* is first in the schedule, and needs its next call */
    size_t next_ready, next_failure, backlog_limit;
    LIST_OF(failure) failures; /* met while opening */
    int64_t turns_taken;
    int64_t from_ns;
    bool is_broken;
};

static bool matches(const dumpi_stream *stream) {
    return stream->common.flags & DUMPI_STREAM_MATCH;
}

/* ---- A call's way through the matcher ---- */

static void post_all(matcher *with, const operation_list *posted) {
    for (size_t i = 0; i < posted->count; i++) {
        operation *op = operation_of(posted->items[i]);
        if (operation_is_message(op))
            message_match_post(with, op);
        else if (op->shown.kind == DUMPI_OPERATION_COLLECTIVE)
            collective_match_enter(with, op);
    }
}

static void withdraw(matcher *with, rank_reader *rank) {
    message_match_review(with, rank);
    collective_match_leave_all(with, rank);
}

static void enter(dumpi_stream *stream, rank_reader *rank) {
    rank->has_entered = true;
    if (!matches(stream))
        return;
    post_all(&stream->with, &rank->posted);
    if (UNLIKELY(rank->freed.scope)) {
        collective_match_leave(&stream->with, rank, rank->freed);
        rank->freed.scope = NULL;
    }
    if (UNLIKELY(!rank->call)) {
        rank->is_gone = true;
        withdraw(&stream->with, rank);
    }
}

COLD static void keep_pending(matcher *with, operation *op) {
    op->holds++;
    *LIST_ADD(&with->common->memory, with->pending) = &op->shown;
    if (op->shown.flags & DUMPI_OPERATION_POLLED && op->shown.kind == DUMPI_OPERATION_PROBE) {
        op->shown.match = DUMPI_MATCH_UNKNOWN;
        op->shown.doubts |= op->owner->lost.all;
    }
}

static void retire(dumpi_stream *stream, rank_reader *rank) {
    bool keeps = !rank->call && stream->common.flags & DUMPI_STREAM_KEEP_PENDING;
    for (size_t i = 0; i < rank->completed.count; i++) {
        operation *op = operation_of(rank->completed.items[i]);
        op->is_retired = true;
        if (UNLIKELY(keeps))
            keep_pending(&stream->with, op);
        if (op->shown.collective)
            collective_match_retire(&stream->with, op);
        else if (op->is_settled)
            message_match_retire(&stream->with, op);
        operation_release(&stream->common.unused, op);
    }
}

static bool must_wait(const dumpi_stream *stream, const rank_reader *rank, const operation *op) {
    if (op->is_settled || !(op->needed || op->shown.collective))
        return false;
    if (rank->backlog > stream->backlog_limit)
        return true;
    return op->shown.collective ? collective_match_is_waiting(op) : message_match_is_waiting(op);
}

static bool hold_back(dumpi_stream *stream, rank_reader *rank) {
    for (size_t i = 0; i < rank->completed.count; i++) {
        operation *op = operation_of(rank->completed.items[i]);
        op->is_blocking = must_wait(stream, rank, op);
        rank->blockers += op->is_blocking;
    }
    if (rank->blockers)
        schedule_hold_back(&stream->turns);
    return rank->blockers;
}

/* All ranks wait for each other, so the earliest goes on regardless. */
COLD static void force(dumpi_stream *stream, rank_reader *rank) {
    for (size_t i = 0; i < rank->completed.count; i++)
        operation_of(rank->completed.items[i])->is_blocking = false;
    rank->blockers = 0;
    if (rank->backlog > stream->backlog_limit)
        stream->backlog_limit *= 2;
}

/* ---- Events ---- */

static void give_call(dumpi_stream *stream, const rank_reader *rank, dumpi_event_kind kind) {
    dumpi_event *event = &stream->event;
    event->kind = kind;
    event->rank = rank->world;
    event->trace = rank->trace;
    event->call = rank->call;
    event->number = rank->mark.number;
    event->scope = rank->scope;
    event->made = rank->made;
    event->gap_ns = rank->gap_ns;
    event->cpu_gap_ns = rank->cpu_gap_ns;
    event->posted_count = rank->posted.count;
    event->completed_count = rank->completed.count;
    event->posted = rank->posted.items;
    event->completed = rank->completed.items;
    event->doubts = kind == DUMPI_EVENT_END ? rank->lost.all : 0;
}

static void give_match(dumpi_stream *stream) {
    operation_list *ready = &stream->with.ready;
    dumpi_operation *op = ready->items[stream->next_ready++];
    if (stream->next_ready == ready->count)
        stream->next_ready = ready->count = 0;
    static const rank_reader nobody;
    give_call(stream, &nobody, op->collective ? DUMPI_EVENT_COLLECTIVE : DUMPI_EVENT_MESSAGE);
    dumpi_event *event = &stream->event;
    event->match = op->match;
    event->doubts = op->doubts;
    event->collective = op->collective;
    if (!op->collective) {
        event->send = op->kind == DUMPI_OPERATION_SEND ? op : op->partner;
        event->receive = op->kind == DUMPI_OPERATION_SEND ? op->partner : op;
    }
}

static bool is_kept(const dumpi_stream *stream, const dumpi_operation *op) {
    return stream->common.flags & DUMPI_STREAM_KEEP_PENDING && op && op->outcome == DUMPI_OUTCOME_PENDING;
}

static void release_match(dumpi_stream *stream) {
    dumpi_event *event = &stream->event;
    if (event->collective)
        collective_match_release(&stream->with, event->collective);
    if (!is_kept(stream, event->send) && !is_kept(stream, event->receive)) {
        if (event->send)
            operation_release(&stream->common.unused, operation_of(event->send));
        if (event->receive)
            operation_release(&stream->common.unused, operation_of(event->receive));
    }
    event->send = event->receive = NULL;
    event->collective = NULL;
    event->match = DUMPI_MATCH_OPEN;
}

/* Returns the time of the rank's next event. */
static int64_t take_call(dumpi_stream *stream, rank_reader *rank) {
    rank_interpret(rank);
    if (stream->common.flags & DUMPI_STREAM_ENTRIES && rank->call) {
        rank->has_entered = false;
        return rank->mark.start_ns;
    }
    enter(stream, rank);
    return rank->mark.end_ns;
}

static bool may_run_ahead(const rank_reader *rank) {
    if (!rank->call || rank->calls_read % CALLS_PER_TURN == 0 || (rank->has_entered && rank->completed.count))
        return false;
    for (size_t i = 0; i < rank->posted.count; i++)
        if (rank->posted.items[i]->kind == DUMPI_OPERATION_COLLECTIVE)
            return false;
    return true;
}

static void reschedule(dumpi_stream *stream, const rank_reader *rank, int64_t time_ns) {
    if (stream->common.flags & DUMPI_STREAM_EAGER && may_run_ahead(rank))
        return;
    if (!(stream->common.flags & DUMPI_STREAM_UNTIMED) && stream->turns.count > 1)
        schedule_move(&stream->turns, time_ns);
    else if (UNLIKELY(rank->calls_read % CALLS_PER_TURN == 0))
        schedule_move(&stream->turns, ++stream->turns_taken);
}

static dumpi_result advance(dumpi_stream *stream, dumpi_error *err) {
    rank_reader *rank = stream->reading;
    dumpi_result result = rank_read(rank, err);
    if (UNLIKELY(result != DUMPI_OK && result != DUMPI_END)) {
        if (matches(stream) && result != DUMPI_ECUT)
            withdraw(&stream->with, rank);
        return result;
    }
    stream->reading = NULL;
    reschedule(stream, rank, take_call(stream, rank));
    return DUMPI_OK;
}

static dumpi_result give_turn(dumpi_stream *stream) {
    matcher *with = &stream->with;
    for (;;) {
        while (UNLIKELY(with->woken.count))
            schedule_resume(&stream->turns, with->woken.items[--with->woken.count]);
        if (UNLIKELY(!stream->turns.count)) {
            pending_judge(with);
            return DUMPI_END;
        }
        rank_reader *rank = stream->turns.items[0].rank;
        if (!rank->has_entered) {
            enter(stream, rank);
            reschedule(stream, rank, rank->mark.end_ns);
            give_call(stream, rank, DUMPI_EVENT_ENTRY);
            return DUMPI_OK;
        }
        if (UNLIKELY(rank->blockers))
            force(stream, rank);
        else if (rank->backlog && rank->call && hold_back(stream, rank))
            continue;
        stream->given = rank;
        give_call(stream, rank, rank->call ? DUMPI_EVENT_CALL : DUMPI_EVENT_END);
        return DUMPI_OK;
    }
}

__attribute__((noinline)) static dumpi_result step(dumpi_stream *stream, dumpi_error *err) {
    if (stream->event.match)
        release_match(stream);
    rank_reader *given = stream->given;
    if (given) {
        retire(stream, given);
        stream->given = NULL;
        if (LIKELY(given->call))
            stream->reading = given;
        else
            schedule_remove(&stream->turns);
    } else if (UNLIKELY(stream->next_failure < stream->failures.count)) {
        const failure *whole = &stream->failures.items[stream->next_failure++];
        return error_set(err, whole->result, "%s", whole->message);
    }
    if (stream->with.ready.count) {
        give_match(stream);
        return DUMPI_OK;
    }
    dumpi_result result = stream->reading ? advance(stream, err) : DUMPI_OK;
    return result ? result : give_turn(stream);
}

static dumpi_result guarded_step(dumpi_stream *stream, dumpi_error *err) {
    if (UNLIKELY(stream->is_broken))
        return error_no_memory(err);
    if (POOL_HAS_FAILED(&stream->common.memory)) {
        stream->is_broken = true;
        return error_no_memory(err);
    }
    return step(stream, err);
}

dumpi_result dumpi_stream_next(dumpi_stream *stream, const dumpi_event **out, dumpi_error *err) {
    dumpi_result result = guarded_step(stream, err);
    *out = result ? NULL : &stream->event;
    return result;
}

/* ---- Opening ---- */

static void note_failure(dumpi_stream *stream, const dumpi_error *cause) {
    if (cause->result == DUMPI_ENOMEM)
        pool_fail(&stream->common.memory);
    char *message = pool_copy_text(&stream->common.memory, cause->message);
    *LIST_ADD(&stream->common.memory, stream->failures) = (failure){cause->result, message};
}

static void open_rank(dumpi_stream *stream, rank_reader *rank) {
    dumpi_error cause;
    rank->common = &stream->common;
    if (dumpi_run_open_rank(stream->common.atlas->run, rank->world, DUMPI_VIEW_TRUE, &rank->trace, &cause)) {
        note_failure(stream, &cause);
        return;
    }
    trace_share_resources(rank->trace, stream->with.rank_count);
    rank_begin(rank);
    if (matches(stream))
        races_find(rank);
    else if (stream->from_ns != INT64_MIN)
        rank_skip_ahead(rank, stream->from_ns);
    for (dumpi_result result; (result = rank_read(rank, &cause)) != DUMPI_OK && result != DUMPI_END;)
        note_failure(stream, &cause);
    rank->first_ns = rank->call ? rank->call->end_ns : 0;
}

static int by_world(const void *left, const void *right) {
    return ORDER(*(const uint32_t *)left, *(const uint32_t *)right);
}

static dumpi_result choose_ranks(dumpi_stream *stream, const uint32_t *ranks, size_t count,
                                 dumpi_error *err) {
    const dumpi_atlas *atlas = stream->common.atlas;
    count = ranks ? count : atlas->rank_count;
    uint32_t *sorted = pool_take(&stream->common.memory, count, sizeof *sorted);
    for (size_t i = 0; i < count; i++)
        sorted[i] = ranks ? ranks[i] : atlas->ranks[i].world;
    qsort(sorted, count, sizeof *sorted, by_world);
    rank_reader *readers = pool_take(&stream->common.memory, count, sizeof *readers);
    for (size_t i = 0; i < count; i++) {
        if (sorted[i] >= atlas->size)
            return error_set(err, DUMPI_EINVAL, "there is no rank %u in a run of %u", sorted[i], atlas->size);
        if (i && sorted[i] == sorted[i - 1])
            return error_set(err, DUMPI_EINVAL, "rank %u is named twice", sorted[i]);
        readers[i].world = sorted[i];
    }
    pool_give(sorted);
    stream->with = (matcher){.common = &stream->common, .ranks = readers, .rank_count = count};
    return DUMPI_OK;
}

/* All ranks have read their first checkpoints before any is matched. */
__attribute__((noinline)) static dumpi_result begin(dumpi_stream *stream, const uint32_t *ranks, size_t count,
                                                    dumpi_error *err) {
    dumpi_result result = choose_ranks(stream, ranks, count, err);
    matcher *with = &stream->with;
    for (size_t i = 0; i < with->rank_count; i++)
        open_rank(stream, &with->ranks[i]);
    for (size_t i = 0; i < with->rank_count; i++) {
        rank_reader *rank = &with->ranks[i];
        if (!rank->trace)
            continue;
        if (matches(stream))
            post_all(with, &rank->inherited_requests);
        int64_t time_ns = take_call(stream, rank);
        schedule_add(&stream->common.memory, &stream->turns, rank,
                     stream->common.flags & DUMPI_STREAM_UNTIMED ? 0 : time_ns);
    }
    return result;
}

static dumpi_result guarded_begin(dumpi_stream *stream, const uint32_t *ranks, size_t count,
                                  dumpi_error *err) {
    if (POOL_HAS_FAILED(&stream->common.memory))
        return error_no_memory(err);
    return begin(stream, ranks, count, err);
}

dumpi_result dumpi_stream_open(const dumpi_atlas *atlas, const uint32_t *ranks, size_t rank_count,
                               uint32_t flags, dumpi_stream **out, dumpi_error *err) {
    return dumpi_stream_open_at(atlas, ranks, rank_count, flags, INT64_MIN, out, err);
}

dumpi_result dumpi_stream_open_at(const dumpi_atlas *atlas, const uint32_t *ranks, size_t rank_count,
                                  uint32_t flags, int64_t from_ns, dumpi_stream **out, dumpi_error *err) {
    *out = NULL;
    if (flags & ~(uint32_t)ALL_FLAGS)
        return error_set(err, DUMPI_EINVAL, "this release has no stream with the flags %#x", flags);
    dumpi_stream *stream = calloc(1, sizeof *stream);
    if (!stream)
        return error_no_memory(err);
    flags |= flags & DUMPI_STREAM_KEEP_PENDING ? DUMPI_STREAM_MATCH : 0;
    flags |= flags & (DUMPI_STREAM_MATCH | DUMPI_STREAM_FORESEE_SIZES) ? DUMPI_STREAM_FORESEE : 0;
    stream->common.atlas = atlas;
    stream->common.flags = flags;
    stream->from_ns = from_ns;
    stream->backlog_limit =
        atlas->doubts & DUMPI_DOUBT_CLOCKS || flags & DUMPI_STREAM_UNTIMED ? FIRST_BACKLOG_LIMIT : SIZE_MAX;
    dumpi_result result = guarded_begin(stream, ranks, rank_count, err);
    if (result)
        dumpi_stream_close(stream);
    else
        *out = stream;
    return result;
}

void dumpi_stream_close(dumpi_stream *stream) {
    if (!stream)
        return;
    for (size_t i = 0; i < stream->with.rank_count; i++)
        rank_close(&stream->with.ranks[i]);
    pool_close(&stream->common.memory);
    free(stream);
}

double dumpi_stream_progress(const dumpi_stream *stream) {
    double done = 0, total = 0;
    for (size_t i = 0; i < stream->with.rank_count; i++) {
        const rank_reader *rank = &stream->with.ranks[i];
        double bytes = rank->trace ? (double)rank->trace->info.bytes : 0;
        done += rank->trace && rank->call ? bytes * dumpi_trace_progress(rank->trace) : bytes;
        total += bytes;
    }
    return total > 0 ? done / total : 1;
}

bool dumpi_stream_is_past(dumpi_stream *stream, uint32_t rank, int64_t time_ns) {
    const rank_reader *found = rank <= INT32_MAX ? matcher_rank(&stream->with, (int32_t)rank) : NULL;
    return !found || !found->trace || !found->call ||
           ((found == stream->given || found->call->start_ns > time_ns) &&
            dumpi_trace_is_past(found->trace, time_ns));
}

const dumpi_trace *dumpi_stream_trace(const dumpi_stream *stream, uint32_t rank) {
    const rank_reader *found = rank <= INT32_MAX ? matcher_rank(&stream->with, (int32_t)rank) : NULL;
    return found ? found->trace : NULL;
}
