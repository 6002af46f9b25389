/* Turns what the ranks and the matcher find into events. */
#include "resolve/stream/stream.h"

#include "base/error.h"
#include "trace/trace.h"

static bool matches(const dumpi_stream *stream) {
    return stream->common.flags & DUMPI_STREAM_MATCH;
}

/* ---- A call's way through the matcher ---- */

static inline void post_all(matcher *with, const operation_list *posted) {
    for (size_t i = 0; i < posted->count; i++) {
        operation *op = operation_of(posted->items[i]);
        if (operation_is_message(op))
            message_match_post(with, op);
        else if (op->shown.kind == DUMPI_OPERATION_COLLECTIVE)
            collective_match_enter(with, op);
    }
}

COLD static void withdraw(matcher *with, rank_reader *rank) {
    message_match_review(with, rank);
    collective_match_leave_all(with, rank);
}

static inline void enter(dumpi_stream *stream, rank_reader *rank) {
    rank->has_entered = true;
    if (!matches(stream)) {
        for (size_t i = 0; stream->common.flags & DUMPI_STREAM_OWN_DOUBTS && i < rank->posted.count; i++)
            if (operation_is_message(operation_of(rank->posted.items[i])))
                message_match_add_own_doubts(&stream->with, operation_of(rank->posted.items[i]));
        return;
    }
    post_all(&stream->with, &rank->posted);
    if (UNLIKELY(rank->freed.is_due)) {
        collective_match_leave(&stream->with, rank, rank->freed.key);
        rank->freed.is_due = false;
    }
    if (UNLIKELY(!rank->call)) {
        rank->is_gone = true;
        withdraw(&stream->with, rank);
    }
}

COLD static void keep_pending(matcher *with, operation *op) {
    op->holds++;
    *POOL_ARRAY_ADD(&with->common->memory, with->pending) = &op->shown;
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

/* ---- Events ---- */

static void give_call(dumpi_stream *stream, const rank_reader *rank, dumpi_event_kind kind) {
    enum { SHORTEST_FLUSH_NS = 100000 };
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
    event->paused_ns = rank->paused_ns;
    event->follows_flush = rank->gap_ns > SHORTEST_FLUSH_NS && rank_follows_flush(rank);
    event->posted_count = rank->posted.count;
    event->completed_count = rank->completed.count;
    event->posted = rank->posted.items;
    event->completed = rank->completed.items;
    event->polling = UNLIKELY(rank->has_polling) ? &rank->polling : NULL;
    event->is_polling = rank->open_spells;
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

static void take_call(dumpi_stream *stream, rank_reader *rank) {
    rank_interpret(rank);
    if (stream->common.flags & DUMPI_STREAM_ENTRIES && rank->call &&
        (rank->posted.count || !stream->has_few_entries))
        rank->has_entered = false;
    else
        enter(stream, rank);
}

void stream_add_rank(dumpi_stream *stream, rank_reader *rank) {
    if (matches(stream))
        post_all(&stream->with, &rank->inherited_requests);
    take_call(stream, rank);
    turns_add(&stream->order, rank);
}

static void reschedule(dumpi_stream *stream, const rank_reader *rank) {
    if (!stream->order.is_eager)
        turns_move(&stream->order, rank);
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
    take_call(stream, rank);
    reschedule(stream, rank);
    return DUMPI_OK;
}

static dumpi_result give_turn(dumpi_stream *stream) {
    rank_reader *rank = stream->order.is_eager ? eager_next(&stream->order) : turns_next(&stream->order);
    if (UNLIKELY(!rank)) {
        pending_judge(&stream->with);
        return DUMPI_END;
    }
    if (!rank->has_entered) {
        enter(stream, rank);
        if (!stream->has_few_entries || rank->completed.count) {
            reschedule(stream, rank);
            give_call(stream, rank, DUMPI_EVENT_ENTRY);
            return DUMPI_OK;
        }
    }
    stream->given = rank;
    give_call(stream, rank, rank->call ? DUMPI_EVENT_CALL : DUMPI_EVENT_END);
    return DUMPI_OK;
}

/* As step(), between two calls of a stream's only rank. */
NOT_INLINED static dumpi_result step_alone(dumpi_stream *stream, dumpi_error *err) {
    rank_reader *rank = stream->alone;
    for (size_t i = 0; i < rank->completed.count; i++)
        operation_release(&stream->common.unused, operation_of(rank->completed.items[i]));
    dumpi_result result = rank_read(rank, err);
    if (UNLIKELY(result != DUMPI_OK && result != DUMPI_END)) {
        stream->given = NULL;
        stream->reading = rank;
        return result;
    }
    rank_interpret(rank);
    give_call(stream, rank, rank->call ? DUMPI_EVENT_CALL : DUMPI_EVENT_END);
    return DUMPI_OK;
}

NOT_INLINED static dumpi_result step(dumpi_stream *stream, dumpi_error *err) {
    if (stream->event.match)
        release_match(stream);
    rank_reader *given = stream->given;
    if (given) {
        retire(stream, given);
        stream->given = NULL;
        if (LIKELY(given->call))
            stream->reading = given;
        else
            turns_end(&stream->order, given);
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
    return stream->alone && stream->given && stream->alone->call ? step_alone(stream, err)
                                                                 : step(stream, err);
}

dumpi_result dumpi_stream_next(dumpi_stream *stream, const dumpi_event **out, dumpi_error *err) {
    dumpi_result result = guarded_step(stream, err);
    *out = result ? NULL : &stream->event;
    return result;
}

/* ---- Questions ---- */

int64_t dumpi_stream_horizon(const dumpi_stream *stream) {
    return stream->order.horizon_ns;
}

double dumpi_stream_progress(const dumpi_stream *stream) {
    enum { SAMPLES = 128 };
    double done = 0, total = 0;
    for (size_t i = 0; i < stream->with.rank_count; i += stream->with.rank_count / SAMPLES + 1) {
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
           ((found == stream->given || dumpi_call_earliest_ns(found->call) > time_ns) &&
            dumpi_trace_is_past(found->trace, time_ns));
}

const dumpi_trace *dumpi_stream_trace(const dumpi_stream *stream, uint32_t rank) {
    const rank_reader *found = rank <= INT32_MAX ? matcher_rank(&stream->with, (int32_t)rank) : NULL;
    return found ? found->trace : NULL;
}
