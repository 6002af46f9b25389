#include "analysis/report/timeline.h"

#include "analysis/report/activity.h"
#include "analysis/report/captions.h"
#include "analysis/report/slices.h"
#include "analysis/report/visits.h"
#include "lib/fold_slice.h"
#include <stdlib.h>

/* Bytes of the page for single calls and messages. Once they are over the first, the shortest are dropped
 * until the rest fit the second. */
enum { DETAIL_BUDGET = 4000000, THINNED_BUDGET = DETAIL_BUDGET / 8 * 7 };
/* Arrows that take no more than this all stay, however short their receives. */
enum { ARROW_RESERVE = DETAIL_BUDGET / 5 };
/* Further threads share the row of their rank's thread 0. */
enum { MOST_THREAD_ROWS = 2048 };

typedef struct row {
    size_t first; /* its first rank, as a position among the selected */
    uint32_t thread;
    uint32_t strips[ACTIVITIES]; /* or 0 */
    int64_t start_ns, end_ns;    /* of its calls, selected or not */
} row;

typedef struct bar {
    int64_t start_ns, end_ns;
    int64_t weight_ns; /* the lowest are dropped first when the page is full */
    uint32_t row, caption;
    activity kind;
    /* Of a part of a fold: its calls, and how much earlier the fold begins and how much later it ends. */
    uint32_t folded, before_ns, after_ns;
} bar;

typedef struct arrow {
    int64_t sent_ns, received_ns, weight_ns, bytes;
    uint32_t from_row, to_row;
    int32_t tag;
} arrow;

typedef struct timeline {
    const run_input *in;
    const dumpi_stream *stream;
    size_t ranks_per_row;
    const int64_t *origins_ns;              /* by position among the selected ranks */
    int64_t window_start_ns, window_end_ns; /* what is selected; slices count from its start */
    int64_t start_ns, end_ns;               /* of the calls in it */
    int64_t work_start_ns,
        work_end_ns; /* the first return from MPI_Init, and the last entry into MPI_Finalize */
    ARRAY_OF(row) rows;
    table row_numbers;    /* by rank and thread, from 1 */
    uint32_t *first_rows; /* the same for thread 0, by position */
    size_t thread_rows;
    ARRAY_OF(bar) bars;
    ARRAY_OF(arrow) arrows;
    captioner writer;
    json_pool shared_captions;
    size_t bar_bytes, arrow_bytes; /* at least what they take in the page */
    int64_t threshold_ns, arrow_threshold_ns;
    slices summed;
    uint32_t undrawn_messages; /* the strip that counts them, or 0 */
    visit_log visits;
    uint64_t calls, messages;
} timeline;

static int64_t clamp(int64_t value, int64_t low, int64_t high) {
    return greater(low, lesser(value, high));
}

static int64_t windowed(const timeline *line, int64_t ns) {
    return clamp(ns, line->window_start_ns, line->window_end_ns);
}

/* ---- Rows ---- */

static int64_t origin_of(const timeline *line, uint32_t rank) {
    return line->origins_ns[run_input_index_of(line->in, rank)];
}

static uint32_t row_of(timeline *line, uint32_t rank, uint32_t thread) {
    const run_input *in = line->in;
    size_t first = (size_t)run_input_index_of(in, rank) / line->ranks_per_row * line->ranks_per_row;
    if (thread && (line->ranks_per_row > 1 || (line->thread_rows == MOST_THREAD_ROWS &&
                                               !table_find(&line->row_numbers, TABLE_KEY(rank, thread)))))
        thread = 0;
    uint32_t *number =
        thread ? table_at(&line->row_numbers, TABLE_KEY(rank, thread)) : &line->first_rows[first];
    if (!*number) {
        *ARRAY_ADD(line->rows) = (row){.first = first, .thread = thread, .start_ns = LATEST_NS};
        *number = (uint32_t)line->rows.count;
        line->thread_rows += thread != 0;
    }
    return *number - 1;
}

/* ---- Staying within the budget ---- */

/* With its comma. */
static size_t number_size(int64_t value) {
    char digits[DIGITS_ROOM];
    return (size_t)(digits_signed(digits, value) - digits) + 1;
}

static size_t bar_size(const bar *call) {
    return number_size(call->start_ns) + number_size(call->end_ns - call->start_ns) +
           number_size(call->caption);
}

static size_t arrow_size(const arrow *message) {
    return number_size(message->from_row) + number_size(message->to_row) + number_size(message->sent_ns) +
           number_size(message->received_ns - message->sent_ns) + number_size(message->bytes) +
           number_size(message->tag);
}

static uint64_t calls_of(const bar *call) {
    return call->folded ? call->folded : 1;
}

/* Folded calls are spread over their whole fold there. */
static void add_to_slices(timeline *line, const bar *call) {
    int64_t length_ns = windowed(line, call->end_ns) - windowed(line, call->start_ns);
    if (!length_ns)
        return;
    int64_t start_ns = windowed(line, call->start_ns - call->before_ns),
            end_ns = windowed(line, call->end_ns + call->after_ns);
    uint32_t *number = &line->rows.items[call->row].strips[call->kind];
    if (!*number)
        *number = slices_new_strip(&line->summed);
    slices_add(&line->summed, *number, start_ns - line->window_start_ns, end_ns - line->window_start_ns,
               (double)length_ns / (double)(end_ns - start_ns));
}

static void thin_bars(timeline *line) {
    json_pool old = line->shared_captions;
    line->shared_captions = json_pool_new();
    size_t kept = 0;
    line->bar_bytes = 0;
    for (size_t i = 0; i < line->bars.count; i++) {
        bar call = line->bars.items[i];
        if (call.weight_ns < line->threshold_ns) {
            add_to_slices(line, &call);
            continue;
        }
        call.caption = json_pool_move(&line->shared_captions, &old, call.caption);
        line->bar_bytes += bar_size(&call);
        line->bars.items[kept++] = call;
    }
    line->bars.count = kept;
    json_pool_free(&old);
}

static void count_undrawn(timeline *line, const arrow *message) {
    int64_t ns = windowed(line, message->received_ns) - line->window_start_ns;
    if (!line->undrawn_messages)
        line->undrawn_messages = slices_new_strip(&line->summed);
    slices_add(&line->summed, line->undrawn_messages, ns, ns + 1, 1);
}

static void thin_arrows(timeline *line) {
    size_t kept = 0;
    for (size_t i = 0; i < line->arrows.count; i++) {
        const arrow *message = &line->arrows.items[i];
        if (message->weight_ns >= line->arrow_threshold_ns) {
            line->arrows.items[kept++] = *message;
            continue;
        }
        line->arrow_bytes -= arrow_size(message);
        count_undrawn(line, message);
    }
    line->arrows.count = kept;
}

static int64_t lightest_weight(const timeline *line, bool with_arrows) {
    int64_t lightest = LATEST_NS;
    for (size_t i = 0; i < line->bars.count; i++)
        lightest = lesser(lightest, line->bars.items[i].weight_ns);
    for (size_t i = 0; with_arrows && i < line->arrows.count; i++)
        lightest = lesser(lightest, line->arrows.items[i].weight_ns);
    return lightest;
}

static size_t detail_size(const timeline *line) {
    return line->bar_bytes + line->arrow_bytes + line->shared_captions.bytes +
           path_pool_size(&line->writer.paths);
}

static void keep_to_budget(timeline *line) {
    if (detail_size(line) <= DETAIL_BUDGET)
        return;
    while (detail_size(line) > THINNED_BUDGET) {
        bool with_arrows = line->arrow_bytes > ARROW_RESERVE;
        int64_t lightest = lightest_weight(line, with_arrows), threshold_ns = lightest + lightest / 8 + 1;
        if (threshold_ns > line->threshold_ns) {
            line->threshold_ns = threshold_ns;
            thin_bars(line);
        }
        if (with_arrows) {
            line->arrow_threshold_ns = threshold_ns;
            thin_arrows(line);
        }
    }
}

/* ---- Events ---- */

/* A nested call's time is part of the call around it, and regions are not MPI's. */
static bool is_drawable(const dumpi_call *call) {
    return (call->mask & DUMPI_HAS_WALL_TIME) && !call->depth && !is_region_edge(call->signature);
}

static void note_setup(timeline *line, const dumpi_signature *signature, const bar *call) {
    if (signature->role == DUMPI_ROLE_INIT)
        line->work_start_ns = lesser(line->work_start_ns, call->end_ns);
    else if (dumpi_is_world_finalize(signature))
        line->work_end_ns = greater(line->work_end_ns, call->start_ns);
}

/* `added` is {0}, or has the members for a fold. */
static void add_call(timeline *line, const dumpi_event *event, bar added) {
    const dumpi_call *call = event->call;
    int64_t origin_ns = origin_of(line, event->rank);
    bool unfinished = call->flags & DUMPI_IS_UNFINISHED;
    added.start_ns = run_time(call->start_ns, origin_ns);
    added.row = row_of(line, event->rank, call->thread);
    added.kind = activity_of(call->signature);
    added.end_ns = greater(added.start_ns, run_time(call->end_ns, origin_ns));
    added.weight_ns = unfinished ? LATEST_NS : added.end_ns - added.start_ns;
    row *own = &line->rows.items[added.row];
    own->start_ns = lesser(own->start_ns, added.start_ns);
    own->end_ns = unfinished ? LATEST_NS : greater(own->end_ns, added.end_ns);
    if (UNLIKELY(is_setup(call->signature)))
        note_setup(line, call->signature, &added);
    if (!selection_has_call(&line->in->choice, call, origin_ns))
        return;
    line->start_ns = lesser(line->start_ns, added.start_ns);
    line->end_ns = greater(line->end_ns, added.end_ns);
    line->calls += calls_of(&added);
    if (added.weight_ns < line->threshold_ns) {
        captioner_skip(&line->writer, event);
        add_to_slices(line, &added);
        return;
    }
    added.caption =
        json_pool_add(&line->shared_captions, captioner_describe(&line->writer, event, added.folded));
    *ARRAY_ADD(line->bars) = added;
    line->bar_bytes += bar_size(&added);
    keep_to_budget(line);
}

static uint32_t margin_of(int64_t from_ns, int64_t to_ns) {
    return (uint32_t)lesser(span_of(from_ns, to_ns), UINT32_MAX);
}

static void add_fold(timeline *line, const dumpi_event *end) {
    time_window window;
    selection_window(&line->in->choice, origin_of(line, end->rank), &window.from_ns, &window.to_ns);
    fold_slice slice;
    fold_slice_of(end->call, window, NULL, &slice);
    int64_t end_ns = slice.start_ns;
    add_to(&end_ns, slice.fold.span_ns);
    for (size_t i = 0; i < slice.fold.part_count; i++) {
        dumpi_call call = fold_part_as_span(end->call, &slice, i);
        add_call(line, &(dumpi_event){DUMPI_EVENT_CALL, end->rank, end->trace, &call, .number = end->number},
                 (bar){.folded = (uint32_t)slice.parts[i].count,
                       .before_ns = margin_of(slice.start_ns, call.start_ns),
                       .after_ns = margin_of(call.end_ns, end_ns)});
    }
}

static void add_calls(timeline *line, const dumpi_event *event) {
    if (event->call->fold)
        add_fold(line, event);
    add_call(line, event, (bar){0});
}

/* A row that threads or ranks share has no regions. */
static void add_region_edge(timeline *line, const dumpi_event *event) {
    const dumpi_call *call = event->call;
    if (line->ranks_per_row > 1 || !(call->mask & DUMPI_HAS_WALL_TIME))
        return;
    uint32_t number = row_of(line, event->rank, call->thread);
    row *own = &line->rows.items[number];
    int64_t ns = run_time(call->start_ns, origin_of(line, event->rank));
    if (own->thread != call->thread)
        return;
    own->start_ns = lesser(own->start_ns, ns);
    own->end_ns = greater(own->end_ns, ns);
    visits_add_edge(&line->visits, event, number, ns);
}

static bool is_selected(const timeline *line, const dumpi_operation *end) {
    const bool *skipped = line->in->choice.skipped;
    return end->posted.signature && (!skipped[end->posted.signature->label] ||
                                     (end->completed.signature && !skipped[end->completed.signature->label]));
}

/* An arrow goes from the start of the send to the end of the call that completed the receive, and weighs as
 * much as that call. */
static void add_message(timeline *line, const dumpi_operation *send, const dumpi_operation *receive) {
    const dumpi_call_mark *first = &send->posted, *last = &receive->completed;
    if (receive->outcome == DUMPI_OUTCOME_PENDING || !first->signature || !last->signature ||
        !first->start_ns || !last->end_ns || !(is_selected(line, send) || is_selected(line, receive)))
        return;
    int64_t receiver_origin_ns = origin_of(line, (uint32_t)receive->rank);
    arrow added = {.sent_ns = run_time(first->start_ns, origin_of(line, (uint32_t)send->rank)),
                   .received_ns = run_time(last->end_ns, receiver_origin_ns),
                   .bytes = send->sent_bytes,
                   .tag = send->tag};
    if (added.sent_ns > line->window_end_ns || added.received_ns < line->window_start_ns)
        return;
    line->messages++;
    added.weight_ns = span_of(run_time(last->start_ns, receiver_origin_ns), added.received_ns);
    if (added.weight_ns < line->arrow_threshold_ns) {
        count_undrawn(line, &added);
        return;
    }
    added.from_row = row_of(line, (uint32_t)send->rank, first->thread);
    added.to_row = row_of(line, (uint32_t)receive->rank, last->thread);
    *ARRAY_ADD(line->arrows) = added;
    line->arrow_bytes += arrow_size(&added);
    keep_to_budget(line);
}

/* ---- Writing ---- */

static int compare_bars(const void *left_item, const void *right_item) {
    const bar *left = left_item, *right = right_item;
    if (left->row != right->row)
        return COMPARE(left->row, right->row);
    return left->start_ns != right->start_ns ? COMPARE(left->start_ns, right->start_ns)
                                             : COMPARE(left->end_ns, right->end_ns);
}

/* Returns the position of the next row's first bar. */
static size_t write_row(json *to, const timeline *line, size_t number, size_t position) {
    const row *own = &line->rows.items[number];
    size_t left = line->in->rank_count - own->first;
    size_t row_ranks = left < line->ranks_per_row ? left : line->ranks_per_row;
    json_open(to, NULL, '{');
    json_unsigned(to, "rank", line->in->ranks[own->first]);
    if (row_ranks > 1)
        json_unsigned(to, "last_rank", line->in->ranks[own->first + row_ranks - 1]);
    if (own->thread)
        json_unsigned(to, "thread", own->thread);
    json_signed(to, "start_ns", own->start_ns);
    json_signed(to, "end_ns", own->end_ns);
    json_open(to, "calls", '[');
    for (int64_t previous_ns = 0; position < line->bars.count && line->bars.items[position].row == number;) {
        const bar *call = &line->bars.items[position++];
        json_signed(to, NULL, call->start_ns - previous_ns);
        json_signed(to, NULL, call->end_ns - call->start_ns);
        json_unsigned(to, NULL, call->caption);
        previous_ns = call->start_ns;
    }
    json_close(to, ']');
    json_open(to, "strips", '[');
    for (activity kind = 0; kind < ACTIVITIES; kind++)
        slices_json(to, &line->summed, own->strips[kind], row_ranks);
    json_close(to, ']');
    json_close(to, '}');
    return position;
}

static void write_arrows(json *to, const timeline *line) {
    json_open(to, "arrows", '[');
    for (size_t i = 0; i < line->arrows.count; i++) {
        const arrow *message = &line->arrows.items[i];
        json_unsigned(to, NULL, message->from_row);
        json_unsigned(to, NULL, message->to_row);
        json_signed(to, NULL, message->sent_ns);
        json_signed(to, NULL, message->received_ns - message->sent_ns);
        json_signed(to, NULL, message->bytes);
        json_signed(to, NULL, message->tag);
    }
    json_close(to, ']');
}

static void write_timeline(json *to, timeline *line) {
    json_open(to, NULL, '{');
    json_signed(to, "start_ns", line->calls ? windowed(line, line->start_ns) : 0);
    json_signed(to, "end_ns", line->calls ? windowed(line, line->end_ns) : 0);
    if (line->work_start_ns < LATEST_NS)
        json_signed(to, "work_start_ns", line->work_start_ns);
    if (line->work_end_ns)
        json_signed(to, "work_end_ns", line->work_end_ns);
    json_unsigned(to, "calls", line->calls);
    uint64_t kept = 0;
    for (size_t i = 0; i < line->bars.count; i++)
        kept += calls_of(&line->bars.items[i]);
    json_unsigned(to, "calls_kept", kept);
    json_unsigned(to, "messages", line->messages);
    json_signed(to, "threshold_ns", line->threshold_ns);
    json_signed(to, "slices_start_ns", line->window_start_ns);
    json_signed(to, "slice_ns", INT64_C(1) << line->summed.shift);
    json_pool_write(to, "captions", &line->shared_captions);
    path_pool_write(to, "paths", &line->writer.paths);
    ARRAY_SORT(line->bars, compare_bars);
    json_open(to, "rows", '[');
    for (size_t number = 0, position = 0; number < line->rows.count; number++)
        position = write_row(to, line, number, position);
    json_close(to, ']');
    write_arrows(to, line);
    slices_json_sums(to, "undrawn_messages", &line->summed, line->undrawn_messages);
    visits_json(to, "regions", &line->visits, line->stream, line->writer.code);
    json_close(to, '}');
}

void timeline_json(json *to, reader *from, symbols *code, const int64_t *origins_ns, size_t ranks_per_row) {
    const run_input *in = from->in;
    const selection *choice = &in->choice;
    timeline line = {.in = in,
                     .stream = from->stream,
                     .ranks_per_row = ranks_per_row,
                     .origins_ns = origins_ns,
                     .window_start_ns = choice->from_text ? clamp(choice->from_ns, 0, LATEST_NS) : 0,
                     .window_end_ns = choice->to_text ? clamp(choice->to_ns, 0, LATEST_NS) : LATEST_NS,
                     .start_ns = LATEST_NS,
                     .work_start_ns = LATEST_NS,
                     .row_numbers = TABLE_OF(uint32_t),
                     .first_rows = memory_zeroed(in->rank_count, sizeof(uint32_t)),
                     .writer = captioner_new(code),
                     .shared_captions = json_pool_new(),
                     /* A row of several ranks has no room for single calls. */
                     .threshold_ns = ranks_per_row > 1 ? LATEST_NS + 1 : 0};
    line.arrow_threshold_ns = line.threshold_ns;
    line.visits = (visit_log){.from_ns = line.window_start_ns, .to_ns = line.window_end_ns};
    for (const dumpi_event *event; (event = reader_next_event(from));) {
        if (event->kind == DUMPI_EVENT_CALL && is_drawable(event->call))
            add_calls(&line, event);
        else if (event->kind == DUMPI_EVENT_CALL && is_region_edge(event->call->signature))
            add_region_edge(&line, event);
        else if (event->kind == DUMPI_EVENT_MESSAGE && event->match == DUMPI_MATCH_FOUND)
            add_message(&line, event->send, event->receive);
    }
    for (uint32_t number = 0; number < line.rows.count; number++)
        visits_end_row(&line.visits, number, lesser(line.rows.items[number].end_ns, line.end_ns));
    write_timeline(to, &line);
    visits_free(&line.visits);
    free(line.first_rows);
    free(line.rows.items);
    table_free(&line.row_numbers);
    free(line.bars.items);
    free(line.arrows.items);
    captioner_free(&line.writer);
    json_pool_free(&line.shared_captions);
    slices_free(&line.summed);
}
