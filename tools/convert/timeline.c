#include "convert/timeline.h"

#include "frame/message.h"
#include "frame/units.h"
#include <stdlib.h>

enum {
    MOST_HELD_CALLS = 1 << 15, /* past this, nested calls are shown before their caller */
    UNTIMED_STEP_NS = 1000
};

#define LATEST_NS (INT64_C(1) << 61)

typedef struct open_span {
    uint32_t region;
    bool is_call, is_shown;
    int64_t start_ns;
} open_span;

typedef struct held_call {
    const dumpi_event *event;
    size_t first;         /* the earliest of those nested in it, or itself */
    size_t opener, inner; /* positions plus 1: a list of the calls whose `first` this is, outermost first */
} held_call;

/* ---- Times ---- */

static int64_t since_origin(const timeline *line, int64_t ns) {
    int64_t origin_ns = line->job->in->origin_ns;
    if (ns <= origin_ns)
        return 0;
    uint64_t since = (uint64_t)ns - (uint64_t)origin_ns;
    return since > LATEST_NS ? LATEST_NS : (int64_t)since;
}

static int64_t start_of(const timeline *line, int64_t ns, uint64_t number) {
    return line->is_untimed ? (int64_t)(2 * number * UNTIMED_STEP_NS) : since_origin(line, ns);
}

static int64_t end_of(const timeline *line, int64_t ns, uint64_t number) {
    return start_of(line, ns, number) + (line->is_untimed ? UNTIMED_STEP_NS : 0);
}

int64_t timeline_start_of(const timeline *line, const dumpi_call_mark *call) {
    return start_of(line, call->start_ns, call->number);
}

int64_t timeline_end_of(const timeline *line, const dumpi_call_mark *call) {
    return end_of(line, call->end_ns, call->number);
}

static bool is_selected(const timeline *line, int64_t start_ns, int64_t end_ns) {
    return start_ns <= line->job->choice->to_ns && end_ns >= line->job->choice->from_ns;
}

bool timeline_shows(const timeline *line, const dumpi_call_mark *call) {
    return call->signature && is_selected(line, timeline_start_of(line, call), timeline_end_of(line, call));
}

/* A call that never returned is shown up to here. Failures are left for the real walk to report. */
static int64_t last_return(timeline *line) {
    if (line->last_return_ns >= 0)
        return line->last_return_ns;
    int64_t last_ns = INT64_MIN;
    for (size_t i = 0; i < line->from.rank_count; i++) {
        dumpi_trace *trace;
        if (dumpi_run_open_rank(line->job->in->run, line->from.ranks[i], DUMPI_VIEW_TRUE, &trace, NULL))
            continue;
        for (const dumpi_call *call; dumpi_trace_next(trace, &call, NULL) == DUMPI_OK;)
            last_ns = call->end_ns > last_ns ? call->end_ns : last_ns;
        dumpi_trace_close(trace);
    }
    return line->last_return_ns = since_origin(line, last_ns);
}

static int64_t end_of_call(timeline *line, const dumpi_event *event) {
    int64_t end_ns = end_of(line, event->call->end_ns, event->number);
    if (UNLIKELY(event->call->flags & DUMPI_IS_UNFINISHED) && last_return(line) > end_ns)
        return last_return(line);
    return end_ns;
}

/* ---- Regions ---- */

static uint32_t add_region(timeline *line, const char *name, const dumpi_signature *signature) {
    output text = output_in_memory();
    escape_plain(&text, name);
    *ARRAY_ADD(line->regions) = (timeline_region){memory_copy_text(output_string(&text)), signature};
    output_free(&text);
    return (uint32_t)line->regions.count;
}

static uint32_t region_of_call(timeline *line, const dumpi_signature *signature) {
    uint32_t *id = &line->call_regions[signature->label];
    if (UNLIKELY(!*id))
        *id = add_region(line, signature->name, signature);
    return *id - 1;
}

/* Keys differ from rank to rank, so regions go by name. */
static uint32_t region_of_key(timeline *line, const strand *on, int64_t key) {
    uint32_t *id = table_at(&line->regions_by_key, TABLE_KEY(on->rank, key));
    if (*id)
        return *id - 1;
    const char *known = symbols_name_of(line->names, on->trace, (uint64_t)key);
    char *name = known && *known ? memory_copy_text(known) : memory_printf("%#llx", (unsigned long long)key);
    uint32_t *named = table_at(&line->regions_by_name, table_key_of_text(name));
    if (!*named)
        *named = add_region(line, name, NULL);
    free(name);
    *id = *named;
    return *id - 1;
}

/* ---- Spans ---- */

/* `cause` is the record that makes this edge, if there is one. */
static span_edge edge_of(timeline *line, strand *on, const open_span *span, int64_t ns,
                         const dumpi_event *cause) {
    on->last_ns = ns > on->last_ns ? ns : on->last_ns;
    line->end_ns = on->last_ns > line->end_ns ? on->last_ns : line->end_ns;
    bool is_counted = cause && cause->call->mask & DUMPI_HAS_COUNTERS;
    return (span_edge){.on = on,
                       .ns = on->last_ns,
                       .start_ns = span->start_ns,
                       .region = span->region,
                       .event = span->is_call ? cause : NULL,
                       .has_shares = !on->held.count,
                       .counter_count = is_counted ? cause->call->counter_count : 0,
                       .counters = is_counted ? cause->call->counters : NULL};
}

/* A region that began before the selected times is shown only once it is known to reach into them. */
static void show_open_spans(timeline *line, strand *on, const dumpi_event *cause) {
    size_t first = on->open.count;
    while (first && !on->open.items[first - 1].is_shown)
        first--;
    for (size_t i = first; i < on->open.count; i++) {
        open_span *span = &on->open.items[i];
        bool is_innermost = i + 1 == on->open.count;
        if (span->is_call && !is_innermost)
            continue;
        span_edge edge = edge_of(line, on, span, span->start_ns, is_innermost ? cause : NULL);
        span->start_ns = edge.start_ns = edge.ns;
        span->is_shown = true;
        line->sink->enter(line->self, &edge);
    }
}

static void close_span(timeline *line, strand *on, int64_t ns, const dumpi_event *cause) {
    const open_span *span = &on->open.items[on->open.count - 1];
    if (!span->is_shown && !span->is_call && is_selected(line, span->start_ns, ns))
        show_open_spans(line, on, NULL);
    on->open.count--;
    if (!span->is_shown)
        return;
    span_edge edge = edge_of(line, on, span, ns, cause);
    if (cause && edge.counter_count && !(cause->call->flags & DUMPI_IS_UNFINISHED))
        edge.counters++;
    line->sink->leave(line->self, &edge);
}

/* Also ends what was left open inside it. An end with no beginning is ignored. */
static void end_region(timeline *line, strand *on, uint32_t region, int64_t ns, const dumpi_event *cause) {
    size_t count = on->open.count;
    while (count && !on->open.items[count - 1].is_call && on->open.items[count - 1].region != region)
        count--;
    if (!count || on->open.items[count - 1].is_call)
        return;
    while (on->open.count >= count)
        close_span(line, on, ns, on->open.count == count ? cause : NULL);
}

static bool is_mark(const dumpi_call *call) {
    return call->signature->role == DUMPI_ROLE_ENTER || call->signature->role == DUMPI_ROLE_EXIT;
}

static void begin_call(timeline *line, strand *on, const dumpi_event *event) {
    const dumpi_call *call = event->call;
    int64_t start_ns = start_of(line, call->start_ns, event->number);
    on->seen_ns = start_ns;
    bool is_call = !is_mark(call);
    uint32_t region = is_call ? region_of_call(line, call->signature)
                              : region_of_key(line, on, call->present & 1 ? call->args[0].number : 0);
    if (call->signature->role == DUMPI_ROLE_EXIT) {
        end_region(line, on, region, start_ns, event);
        return;
    }
    *ARRAY_ADD(on->open) = (open_span){.region = region, .is_call = is_call, .start_ns = start_ns};
    if (is_selected(line, start_ns, end_of_call(line, event)))
        show_open_spans(line, on, event);
}

static void end_call(timeline *line, strand *on, const dumpi_event *event) {
    if (is_mark(event->call))
        return;
    int64_t end_ns = on->seen_ns = end_of_call(line, event);
    while (!on->open.items[on->open.count - 1].is_call)
        close_span(line, on, end_ns, NULL);
    close_span(line, on, end_ns, event);
}

/* ---- Nested calls ---- */

static bool encloses(const dumpi_call *outer, const dumpi_call *inner) {
    return outer->depth < inner->depth && outer->start_ns <= inner->start_ns && !is_mark(outer);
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

static void release_held(timeline *line, strand *on) {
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
            begin_call(line, on, calls[next - 1].event);
        end_call(line, on, calls[i].event);
    }
    on->held.count = 0;
    event_store_free(&on->copies);
}

static void take_call(timeline *line, strand *on, const dumpi_event *event) {
    bool may_wait = event->call->depth || event->call->flags & DUMPI_IS_UNFINISHED;
    if (LIKELY(!may_wait && !on->held.count)) {
        begin_call(line, on, event);
        end_call(line, on, event);
        return;
    }
    ARRAY_ADD(on->held)->event = event_copy(&on->copies, event);
    if (!may_wait || on->held.count >= MOST_HELD_CALLS)
        release_held(line, on);
}

/* ---- Strands ---- */

static strand *add_strand(timeline *line, uint32_t rank, uint32_t thread, const dumpi_trace *trace) {
    strand_list *list = &line->strands[line->rank_indices[rank]];
    strand *on = memory_zeroed(1, sizeof *on);
    *on = (strand){.rank = rank,
                   .thread = thread,
                   .rank_index = line->rank_indices[rank],
                   .thread_index = (uint32_t)list->count,
                   .serial = line->strand_count++,
                   .trace = trace};
    *ARRAY_ADD(*list) = on;
    line->sink->begin_strand(line->self, on);
    return on;
}

strand *timeline_strand(timeline *line, uint32_t rank, uint32_t thread) {
    strand *first = line->strands[line->rank_indices[rank]].items[0];
    if (LIKELY(!thread))
        return first;
    strand **known = table_at(&line->threads, TABLE_KEY(rank, thread));
    if (!*known)
        *known = add_strand(line, rank, thread, first->trace);
    return *known;
}

static void begin_rank(timeline *line, const dumpi_event *event) {
    if (!line->strand_count) {
        line->calendar_ns = dumpi_trace_calendar_time(event->trace, line->job->in->origin_ns);
        line->is_untimed =
            !line->job->in->origin_ns && event->call && !(event->call->mask & DUMPI_HAS_WALL_TIME);
        if (line->is_untimed)
            message_say(
                "the trace has no wall times: each call is shown as 1 microsecond long, in its order");
    }
    add_strand(line, event->rank, 0, event->trace);
}

static bool end_rank(timeline *line, const strand_list *list) {
    bool ended = true;
    for (size_t i = list->count; i--;) {
        strand *on = list->items[i];
        if (!on->trace)
            continue;
        release_held(line, on);
        while (on->open.count)
            close_span(line, on, on->seen_ns, NULL);
        ended &= line->sink->end_strand(line->self, on);
        free(on->open.items);
        free(on->held.items);
        on->trace = NULL;
    }
    return ended;
}

/* ---- Messages ---- */

static bool is_shown_whole(const timeline *line, const dumpi_operation *send,
                           const dumpi_operation *receive) {
    return send && receive && receive->outcome != DUMPI_OUTCOME_PENDING &&
           timeline_shows(line, &send->posted) && timeline_shows(line, &receive->completed);
}

uint64_t timeline_arrow_from(const dumpi_operation *op) {
    bool may_arrive = op->match == DUMPI_MATCH_OPEN || op->match == DUMPI_MATCH_FOUND;
    return op->kind == DUMPI_OPERATION_SEND && may_arrive ? op->match_id : 0;
}

uint64_t timeline_arrow_to(timeline *line, const dumpi_operation *op) {
    if (op->kind != DUMPI_OPERATION_RECEIVE || !is_shown_whole(line, op->partner, op))
        return 0;
    bool is_backward =
        timeline_end_of(line, &op->completed) - 1 <= timeline_start_of(line, &op->partner->posted);
    line->backward_arrows += is_backward;
    return is_backward ? 0 : op->partner->match_id;
}

int64_t timeline_bytes(const dumpi_event *event, dumpi_direction direction) {
    uint64_t bytes = 0;
    bool sends = direction == DUMPI_OUTWARD;
    for (size_t i = 0; i < (sends ? event->posted_count : event->completed_count); i++) {
        const dumpi_operation *op = (sends ? event->posted : event->completed)[i];
        if (op->outcome != DUMPI_OUTCOME_CANCELLED && op->kind != DUMPI_OPERATION_PROBE &&
            !(op->flags & DUMPI_OPERATION_SETUP))
            bytes += (uint64_t)(sends ? op->sent_bytes : op->received_bytes);
    }
    return (int64_t)(bytes & INT64_MAX);
}

/* ---- The walk ---- */

/* By calls where their number is known, and otherwise by bytes. */
static bool is_past_share(const timeline *line, const dumpi_event *event) {
    int64_t calls = dumpi_trace_describe(event->trace)->calls;
    return calls >= 0 ? (double)event->number >= line->share * (double)calls
                      : dumpi_trace_progress(event->trace) > line->share;
}

static bool take_event(timeline *line, const dumpi_event *event) {
    if (event->kind == DUMPI_EVENT_MESSAGE && line->sink->message &&
        is_shown_whole(line, event->send, event->receive))
        line->sink->message(line->self, event->send, event->receive);
    if (event->kind != DUMPI_EVENT_CALL && event->kind != DUMPI_EVENT_END)
        return true;
    const strand_list *list = &line->strands[line->rank_indices[event->rank]];
    if (UNLIKELY(!list->count))
        begin_rank(line, event);
    if (event->kind == DUMPI_EVENT_END)
        return end_rank(line, list);
    if (UNLIKELY(line->share < 1) && is_past_share(line, event))
        return true;
    take_call(line, timeline_strand(line, event->rank, event->call->thread), event);
    return true;
}

static bool drain(timeline *line) {
    bool going = true;
    for (const dumpi_event *event; going && (event = feed_next(&line->from));)
        going = take_event(line, event);
    for (size_t i = 0; i < line->from.count; i++)
        going &= end_rank(line, &line->strands[line->from.first + i]);
    return going;
}

bool timeline_walk(timeline *line, const timeline_sink *sink, void *self) {
    line->sink = sink;
    line->self = self;
    bool walked =
        !sink->matches || (feed_start(&line->from, DUMPI_STREAM_MATCH | DUMPI_STREAM_UNTIMED) && drain(line));
    for (size_t i = 0; walked && !sink->matches && i < line->from.rank_count; i++) {
        walked = feed_start_rank(&line->from, i, 0) && drain(line);
        table_free(&line->regions_by_key);
    }
    if (walked && line->backward_arrows)
        message_say("messages with no arrow, since by the clocks they arrive before they are sent: %s",
                    units_count(line->backward_arrows).text);
    return walked;
}

bool timeline_open(timeline *line, conversion *job) {
    *line = (timeline){.job = job,
                       .share = 1,
                       .regions_by_name = TABLE_OF(uint32_t),
                       .regions_by_key = TABLE_OF(uint32_t),
                       .threads = TABLE_OF(strand *),
                       .last_return_ns = -1};
    if (!feed_open(&line->from, job->in))
        return false;
    size_t count = line->from.rank_count;
    line->names = symbols_new();
    line->strands = memory_zeroed(count, sizeof *line->strands);
    line->rank_indices = memory_zeroed((size_t)line->from.ranks[count - 1] + 1, sizeof *line->rank_indices);
    for (size_t i = 0; i < count; i++)
        line->rank_indices[line->from.ranks[i]] = (uint32_t)i;
    return true;
}

void timeline_close(timeline *line) {
    for (size_t i = 0; i < line->from.rank_count; i++) {
        for (size_t j = 0; j < line->strands[i].count; j++)
            free(line->strands[i].items[j]);
        free(line->strands[i].items);
    }
    for (size_t i = 0; i < line->regions.count; i++)
        free(line->regions.items[i].name);
    free(line->regions.items);
    free(line->strands);
    free(line->rank_indices);
    table_free(&line->regions_by_name);
    table_free(&line->regions_by_key);
    table_free(&line->threads);
    symbols_free(line->names);
    feed_close(&line->from);
}
