#include "convert/spans.h"

#include "lib/fold_slice.h"
#include "pass/loop.h"

#include <stdlib.h>

enum { MOST_HELD_CALLS = 1 << 15 }; /* past this, nested calls are shown before their caller */

enum { MOST_IDLE_THREADS = 64 }; /* past this, an extra reading finds where each ends, to free it there */

typedef struct open_span {
    const timeline_region *region;
    bool is_call, is_shown;
    int64_t start_ns;
    const dumpi_fold_part *folded;
} open_span;

typedef struct held_call {
    const dumpi_event *event;
    size_t first;         /* the earliest of those nested in it, or itself */
    size_t opener, inner; /* positions plus 1: a list of the calls whose `first` this is, outermost first */
} held_call;

typedef struct rank_walk {
    timeline *line;
    const timeline_rank *of;
    const span_sink *sink;
    void *own; /* NULL if the rank cannot be read */
    region_finder regions;
    ARRAY_OF(span_thread *) threads;
    table threads_by_number;
    table last_calls; /* by thread, the number of its last call; empty unless there are many threads */
    int64_t end_ns;
} rank_walk;

/* A receive with no status knows only the room in its buffer. */
static int64_t bytes_received(const dumpi_operation *op) {
    const partner *send = partner_of(op);
    bool is_told_by_send = send && send->has_size && op->flags & DUMPI_OPERATION_AT_MOST &&
                           (op->flags & DUMPI_OPERATION_SIZE_UNKNOWN || send->bytes < op->received_bytes);
    return is_told_by_send ? send->bytes : op->received_bytes;
}

int64_t span_bytes(const span_edge *edge, dumpi_direction direction) {
    const dumpi_event *event = edge->event;
    uint64_t bytes = 0;
    bool sends = direction == DUMPI_OUTWARD;
    for (size_t i = 0; i < (sends ? event->posted_count : event->completed_count); i++) {
        const dumpi_operation *op = (sends ? event->posted : event->completed)[i];
        if (op->outcome != DUMPI_OUTCOME_CANCELLED && op->kind != DUMPI_OPERATION_PROBE &&
            !(op->flags & DUMPI_OPERATION_SETUP))
            bytes += (uint64_t)(sends ? op->sent_bytes : bytes_received(op));
    }
    return (int64_t)(bytes & INT64_MAX);
}

/* A call that never returned is shown up to the last return in the run. */
static int64_t end_of_call(const rank_walk *walk, const dumpi_event *event) {
    int64_t end_ns = timeline_end_at(walk->line, event->call->end_ns, event->number),
            last_ns =
                UNLIKELY(event->call->flags & DUMPI_IS_UNFINISHED) ? timeline_last_return(walk->line) : 0;
    return last_ns > end_ns ? last_ns : end_ns;
}

/* ---- Spans ---- */

/* `cause` is the record that makes this edge, if there is one. */
static span_edge edge_of(rank_walk *walk, span_thread *on, const open_span *span, int64_t ns,
                         const dumpi_event *cause) {
    on->last_ns = ns > on->last_ns ? ns : on->last_ns;
    walk->end_ns = on->last_ns > walk->end_ns ? on->last_ns : walk->end_ns;
    bool is_counted = cause && cause->call->mask & DUMPI_HAS_COUNTERS &&
                      cause->call->counter_count <= walk->of->counters.count;
    return (span_edge){.on = on,
                       .ns = on->last_ns,
                       .start_ns = span->start_ns,
                       .region = span->region,
                       .event = span->is_call ? cause : NULL,
                       .folded = span->folded,
                       .has_shares = !on->held.count,
                       .counter_count = is_counted ? cause->call->counter_count : 0,
                       .counters = is_counted ? cause->call->counters : NULL};
}

/* A region that began before the selected times is shown only once it is known to reach into them. */
static void show_open_spans(rank_walk *walk, span_thread *on, const dumpi_event *cause) {
    size_t first = on->open.count;
    while (first && !on->open.items[first - 1].is_shown)
        first--;
    for (size_t i = first; i < on->open.count; i++) {
        open_span *span = &on->open.items[i];
        bool is_innermost = i + 1 == on->open.count;
        if (span->is_call && !is_innermost)
            continue;
        span_edge edge = edge_of(walk, on, span, span->start_ns, is_innermost ? cause : NULL);
        span->start_ns = edge.start_ns = edge.ns;
        span->is_shown = true;
        walk->sink->enter(walk->own, &edge);
    }
}

static void close_span(rank_walk *walk, span_thread *on, int64_t ns, const dumpi_event *cause) {
    const open_span *span = &on->open.items[on->open.count - 1];
    if (!span->is_shown && !span->is_call && timeline_selects(walk->line, span->start_ns, ns))
        show_open_spans(walk, on, NULL);
    on->open.count--;
    if (!span->is_shown)
        return;
    span_edge edge = edge_of(walk, on, span, ns, cause);
    if (cause && edge.counter_count && !(cause->call->flags & DUMPI_IS_UNFINISHED))
        edge.counters++;
    walk->sink->leave(walk->own, &edge);
}

/* Also ends what was left open inside it. An end with no beginning is ignored. */
static void end_region(rank_walk *walk, span_thread *on, const timeline_region *region, int64_t ns,
                       const dumpi_event *cause) {
    size_t count = on->open.count;
    while (count && !on->open.items[count - 1].is_call && on->open.items[count - 1].region != region)
        count--;
    if (!count || on->open.items[count - 1].is_call)
        return;
    while (on->open.count >= count)
        close_span(walk, on, ns, on->open.count == count ? cause : NULL);
}

/* In a trace without times its spans take none. */
NOT_INLINED static void show_fold(rank_walk *walk, span_thread *on, const dumpi_event *end) {
    const run_input *in = walk->line->in;
    time_window window;
    selection_window(&in->choice, in->origin_ns, &window.from_ns, &window.to_ns);
    fold_slice slice;
    fold_slice_of(end->call, window, NULL, &slice);
    for (size_t i = 0; i < slice.fold.part_count; i++) {
        dumpi_call call = fold_part_as_span(end->call, &slice, i);
        dumpi_event event = {DUMPI_EVENT_CALL, end->rank, end->trace, &call, .number = end->number};
        *ARRAY_ADD(on->open) =
            (open_span){.region = regions_find(&walk->regions, &call),
                        .is_call = true,
                        .start_ns = timeline_start_at(walk->line, call.start_ns, end->number),
                        .folded = &slice.parts[i]};
        show_open_spans(walk, on, &event);
        close_span(walk, on, timeline_start_at(walk->line, call.end_ns, end->number), &event);
    }
}

static void begin_call(rank_walk *walk, span_thread *on, const dumpi_event *event) {
    const dumpi_call *call = event->call;
    if (UNLIKELY(call->fold))
        show_fold(walk, on, event);
    int64_t start_ns = timeline_start_at(walk->line, call->start_ns, event->number);
    on->seen_ns = start_ns;
    bool is_call = !is_region_edge(call->signature);
    const timeline_region *region = regions_find(&walk->regions, call);
    if (call->signature->role == DUMPI_ROLE_EXIT) {
        end_region(walk, on, region, start_ns, event);
        return;
    }
    *ARRAY_ADD(on->open) = (open_span){.region = region, .is_call = is_call, .start_ns = start_ns};
    if (timeline_selects(walk->line, start_ns, end_of_call(walk, event)))
        show_open_spans(walk, on, event);
}

static void end_call(rank_walk *walk, span_thread *on, const dumpi_event *event) {
    if (is_region_edge(event->call->signature))
        return;
    int64_t end_ns = on->seen_ns = end_of_call(walk, event);
    while (!on->open.items[on->open.count - 1].is_call)
        close_span(walk, on, end_ns, NULL);
    close_span(walk, on, end_ns, event);
}

/* ---- Nested calls ---- */

static bool encloses(const dumpi_call *outer, const dumpi_call *inner) {
    return outer->depth < inner->depth && outer->start_ns <= inner->start_ns &&
           !is_region_edge(outer->signature);
}

/* Calls that never returned come outermost first, unlike all others. */
static void put_outermost_last(held_call *calls, size_t count) {
    for (size_t i = 1; i < count; i++) {
        for (size_t j = i; j && calls[j - 1].event->call->flags & DUMPI_IS_UNFINISHED &&
                           calls[j - 1].event->call->depth < calls[j].event->call->depth;
             j--) {
            held_call outer = calls[j - 1];
            calls[j - 1] = calls[j];
            calls[j] = outer;
        }
    }
}

static void release_held(rank_walk *walk, span_thread *on) {
    held_call *calls = on->held.items;
    put_outermost_last(calls, on->held.count);
    for (size_t i = 0; i < on->held.count; i++) {
        size_t first = i;
        while (first && encloses(calls[i].event->call, calls[first - 1].event->call))
            first = calls[first - 1].first;
        calls[i].first = first;
        calls[i].inner = calls[first].opener;
        calls[first].opener = i + 1;
    }
    for (size_t i = 0; i < on->held.count; i++) {
        for (size_t next = calls[i].opener; next; next = calls[next - 1].inner)
            begin_call(walk, on, calls[next - 1].event);
        end_call(walk, on, calls[i].event);
    }
    on->held.count = 0;
    event_store_free(&on->copies);
}

static void take_call(rank_walk *walk, span_thread *on, const dumpi_event *event) {
    bool may_wait = event->call->depth || event->call->flags & DUMPI_IS_UNFINISHED;
    if (LIKELY(!may_wait && !on->held.count)) {
        begin_call(walk, on, event);
        end_call(walk, on, event);
        return;
    }
    ARRAY_ADD(on->held)->event = event_copy(&on->copies, event);
    if (!may_wait || on->held.count >= MOST_HELD_CALLS)
        release_held(walk, on);
}

/* ---- Threads ---- */

/* It stays empty if the trace is damaged, since another reading might then count differently. */
static void find_last_calls(rank_walk *walk) {
    dumpi_trace *trace;
    if (dumpi_run_open_rank(walk->line->in->run, walk->of->rank, DUMPI_VIEW_TRUE, &trace, NULL) != DUMPI_OK)
        return;
    const dumpi_call *call;
    dumpi_result result;
    for (uint64_t number = 0; (result = dumpi_trace_next(trace, &call, NULL)) == DUMPI_OK; number++)
        if (call->thread)
            *(uint64_t *)table_at(&walk->last_calls, TABLE_KEY(call->thread)) = number;
    if (result != DUMPI_END)
        table_free(&walk->last_calls);
    dumpi_trace_close(trace);
}

static span_thread *add_thread(rank_walk *walk, uint32_t number) {
    if (walk->threads.count == MOST_IDLE_THREADS)
        find_last_calls(walk);
    span_thread *on = memory_zeroed(1, sizeof *on);
    *on = (span_thread){.number = number, .index = (uint32_t)walk->threads.count};
    *ARRAY_ADD(walk->threads) = on;
    walk->sink->begin_thread(walk->own, on);
    return on;
}

static span_thread *thread_of(rank_walk *walk, const dumpi_call *call) {
    if (LIKELY(!call->thread))
        return walk->threads.items[0];
    span_thread **known = table_at(&walk->threads_by_number, TABLE_KEY(call->thread));
    if (!*known)
        *known = add_thread(walk, call->thread);
    return *known;
}

static void end_thread(rank_walk *walk, span_thread *on) {
    release_held(walk, on);
    while (on->open.count)
        close_span(walk, on, on->seen_ns, NULL);
    walk->sink->end_thread(walk->own, on);
    walk->threads.items[on->index] = NULL;
    table_remove(&walk->threads_by_number, TABLE_KEY(on->number));
    free(on->open.items);
    free(on->held.items);
    free(on);
}

static void end_thread_if_over(rank_walk *walk, span_thread *on, const dumpi_event *event) {
    const uint64_t *last = table_find(&walk->last_calls, TABLE_KEY(on->number));
    if (last && *last == event->number)
        end_thread(walk, on);
}

static void end_threads(rank_walk *walk) {
    for (size_t i = walk->threads.count; i--;)
        if (walk->threads.items[i])
            end_thread(walk, walk->threads.items[i]);
    free(walk->threads.items);
    table_free(&walk->threads_by_number);
    table_free(&walk->last_calls);
}

/* ---- Ranks ---- */

/* By calls where their number is known, and otherwise by bytes. */
static bool is_past_share(const dumpi_event *event, double share) {
    int64_t calls = dumpi_trace_describe(event->trace)->calls;
    return calls >= 0 ? (double)event->number >= share * (double)calls
                      : dumpi_trace_progress(event->trace) > share;
}

static void take_calls(const span_walk *all, rank_walk *walk, reader *from, const output *out) {
    partner_finder finder = all->sends ? partners_begin_finding(all->sends, walk->of) : (partner_finder){0};
    for (const dumpi_event *event; !out->error && (event = reader_next_event(from)) && event->call;) {
        if (timeline_is_past(from, event->call) || (all->has_share && is_past_share(event, all->share)))
            break;
        if (all->sends)
            partners_find(&finder, event);
        span_thread *on = thread_of(walk, event->call);
        take_call(walk, on, event);
        if (UNLIKELY(walk->last_calls.count))
            end_thread_if_over(walk, on, event);
    }
    if (all->sends)
        partners_end_finding(&finder);
}

static void walk_rank(void *context, loop_piece *piece) {
    const span_walk *all = context;
    const timeline_rank *of = &all->line->ranks[piece->index];
    reader from;
    unsigned how = of->has_regions ? READ_ALL_TIMES : all->sends ? READ_FROM_START : 0;
    if (!reader_open_events(&from, piece, of->rank, how, all->sends ? PARTNER_STREAM_FLAGS : 0))
        return;
    rank_walk *walk = piece->result;
    walk->line = all->line;
    walk->of = of;
    walk->sink = all->sink;
    walk->threads_by_number = TABLE_OF(span_thread *);
    walk->last_calls = TABLE_OF(uint64_t);
    /* The survey's facts are missing if the file has only just appeared. */
    if (of->is_readable) {
        walk->own = memory_zeroed(1, all->sink->rank_size);
        regions_begin_finding(&walk->regions, &all->line->regions, from.trace);
        walk->sink->begin_rank(walk->own, all->whole,
                               &(span_rank){of, from.trace, &piece->out, &piece->error});
        add_thread(walk, 0);
        take_calls(all, walk, &from, &piece->out);
        end_threads(walk);
        regions_end_finding(&walk->regions);
    }
    reader_close(&from);
}

static void gather_rank(void *context, loop_piece *piece) {
    span_walk *all = context;
    const rank_walk *walk = piece->result;
    all->end_ns = greater(walk->end_ns, all->end_ns);
    if (walk->own)
        all->sink->gather(walk->own, all->whole, &all->line->ranks[piece->index], &piece->error);
}

static void release_rank(void *result) {
    rank_walk *walk = result;
    if (walk->own)
        walk->sink->release(walk->own);
    free(walk->own);
}

static void serialise_walk(serialiser *data, void *context, run_input *in) {
    span_walk *all = context;
    conversion *job = data->is_read ? NULL : all->line->job;
    conversion_serialise(data, &job, in);
    SERIALISE(data, *all);
    SERIALISE_CONSTANT(data, all->sink);
    if (data->is_read)
        all->line = all->whole = memory_zeroed(1, all->sink->sharing->whole_size);
    timeline_serialise(data, all->line, job);
    all->sink->sharing->serialise_whole(data, all->whole, job);
}

static void release_walk(void *context) {
    span_walk *all = context;
    all->sink->sharing->release_whole(all->whole);
    free(all->whole);
}

static void serialise_rank(serialiser *data, void *result) {
    rank_walk *walk = result;
    SERIALISE(data, walk->end_ns);
    SERIALISE_CONSTANT(data, walk->sink);
    if (walk->sink && serialise_optional(data, &walk->own, walk->sink->rank_size))
        walk->sink->sharing->serialise_rank(data, walk->own);
}

bool spans_walk(span_walk *walk) {
    static const loop walking = {
        sizeof(rank_walk), walk_rank,      gather_rank,    release_rank,
        sizeof(span_walk), serialise_walk, serialise_rank, .release_context = release_walk};
    conversion *job = walk->line->job;
    bool walked = loop_run((loop_plan){&walking, job->in, job->in->rank_count, walk,
                                       .is_local = !walk->sink->sharing || !conversion_is_shared(job),
                                       .out = walk->out, job->out->hidden});
    return walked && (!walk->sends || destination_check_scratch(job->out, buckets_error(walk->sends->sends),
                                                                &job->out->error));
}
