#include "classic/stats/rows.h"

#include "lib/fold_slice.h"
#include "lib/table.h"
#include <stdlib.h>

enum { MOST_METERS = METER_FIRST_COUNTER + DUMPI_MAX_COUNTERS };

/* Where a rank stands in a bin of annotations. */
typedef struct progress {
    bool is_inside;
    int64_t intervals;
} progress;

typedef struct reading {
    const layout *plan;
    rank_rows *rows;
    table positions; /* in the list, from 1, by bin and number */
    progress *bins;
    size_t meter_count;
    int counter_at[DUMPI_MAX_COUNTERS]; /* the place in this trace of each of the columns' counters, or -1 */
    int64_t within[MOST_METERS], exits[MOST_METERS];
} reading;

/* Damage is left for the second reading to report. */
static void find_landmarks(dumpi_trace *trace, int64_t *landmarks) {
    bool seen[LANDMARKS] = {false};
    const dumpi_call *call;
    for (dumpi_result result;
         (result = dumpi_trace_next(trace, &call, NULL)) != DUMPI_END && result != DUMPI_ENOMEM;) {
        if (result != DUMPI_OK)
            continue;
        int64_t earliest_ns = dumpi_call_earliest_ns(call);
        landmarks[AT_BEGIN] = seen[AT_BEGIN] ? lesser(landmarks[AT_BEGIN], earliest_ns) : earliest_ns;
        landmarks[AT_END] = seen[AT_BEGIN] ? greater(landmarks[AT_END], call->end_ns) : call->end_ns;
        dumpi_role role = dumpi_trace_role_of(trace, call->signature);
        if (role == DUMPI_ROLE_INIT && !seen[AT_INIT])
            landmarks[AT_INIT] = call->start_ns;
        if (role == DUMPI_ROLE_FINALIZE)
            landmarks[AT_FINALIZE] = call->end_ns;
        seen[AT_BEGIN] = true;
        seen[AT_INIT] |= role == DUMPI_ROLE_INIT;
        seen[AT_FINALIZE] |= role == DUMPI_ROLE_FINALIZE;
    }
    landmarks[AT_INIT] = landmarks[seen[AT_INIT] ? AT_INIT : AT_BEGIN];
    landmarks[AT_FINALIZE] = landmarks[seen[AT_FINALIZE] ? AT_FINALIZE : AT_END];
}

static void find_counters(reading *work, const dumpi_trace_info *about) {
    const words *wanted = &work->plan->sums.counters;
    work->meter_count = METER_FIRST_COUNTER + wanted->count;
    for (size_t i = 0; i < wanted->count; i++) {
        work->counter_at[i] = -1;
        for (size_t own = 0; own < about->counter_count; own++)
            if (strcmp(about->counter_names[own], wanted->items[i]) == 0)
                work->counter_at[i] = (int)own;
    }
}

static void read_meter(reading *work, size_t meter, int64_t entry, int64_t exit) {
    work->within[meter] = difference(exit, entry);
    work->exits[meter] = exit;
}

/* A counter that a call lacks stands still. */
static void read_meters(reading *work, const dumpi_call *call) {
    read_meter(work, METER_CPU, call->cpu_start_ns, call->cpu_end_ns);
    read_meter(work, METER_WALL, call->start_ns, call->end_ns);
    for (size_t meter = METER_FIRST_COUNTER; meter < work->meter_count; meter++) {
        int at = work->counter_at[meter - METER_FIRST_COUNTER];
        if (call->mask & DUMPI_HAS_COUNTERS && (uint32_t)at < call->counter_count)
            read_meter(work, meter, call->counters[2 * at], call->counters[2 * at + 1]);
        else
            work->within[meter] = 0;
    }
}

/* ---- Rows ---- */

static row *row_at(reading *work, size_t bin_index, int64_t number) {
    size_t *position = table_at(&work->positions, TABLE_KEY((int64_t)bin_index, number));
    if (!*position) {
        size_t cell_count = columns_cell_count(&work->plan->sums);
        int64_t *cells = memory_zeroed(cell_count + work->meter_count, sizeof *cells);
        *ARRAY_ADD(work->rows->list) = (row){bin_index,
                                             number,
                                             .first_ns = INT64_MAX,
                                             .last_ns = INT64_MIN,
                                             .cells = cells,
                                             .meters = cells + cell_count};
        *position = work->rows->list.count;
    }
    return &work->rows->list.items[*position - 1];
}

static void add_sample(reading *work, row *to, sample more) {
    int64_t since[MOST_METERS];
    for (size_t i = 0; i < work->meter_count; i++) {
        since[i] = difference(work->exits[i], to->meters[i]);
        to->meters[i] = work->exits[i];
    }
    more.since = to->is_open ? since : NULL;
    columns_sum(&work->plan->sums, &more, to->cells);
}

static void add_call(reading *work, row *to, const dumpi_call *call, sample more, int64_t intervals) {
    add_sample(work, to, more);
    to->open_ns = to->is_open ? lesser(to->open_ns, call->start_ns) : call->start_ns;
    to->is_open = true;
    to->intervals = intervals;
    to->first_ns = lesser(to->first_ns, call->start_ns);
    to->last_ns = greater(to->last_ns, call->end_ns);
}

static void close_interval(row *of, int64_t end_ns) {
    of->last_ns = end_ns;
    add_to(&of->active_ns, span_of(of->open_ns, end_ns));
    of->is_open = false;
}

static void sort_by_time(reading *work, size_t index, const dumpi_call *call, sample more) {
    const bin *own = &work->plan->bins.items[index];
    int64_t first_ns = bound_time(own->first, work->rows->landmarks);
    if (call->start_ns >= first_ns && call->start_ns <= bound_time(own->last, work->rows->landmarks))
        add_call(work,
                 row_at(work, index, own->slice_ns ? span_of(first_ns, call->start_ns) / own->slice_ns : 0),
                 call, more, 1);
}

static void sort_by_marks(reading *work, size_t index, const dumpi_call *call, sample more,
                          const char *annotation) {
    const bin *own = &work->plan->bins.items[index];
    progress *state = &work->bins[index];
    bool stops = annotation && state->is_inside && marker_matches(&own->stop, annotation);
    if (annotation && !state->is_inside && marker_matches(&own->start, annotation))
        *state = (progress){true, state->intervals + 1};
    if (!state->is_inside)
        return;
    row *to = row_at(work, index, own->kind == BIN_MARKED ? state->intervals : 0);
    if (!stops || !to->is_open)
        add_call(work, to, call, stops ? (sample){DUMPI_LABEL_LIMIT, .within = more.within} : more,
                 state->intervals);
    if (stops) {
        add_sample(work, to, (sample){DUMPI_LABEL_LIMIT, .within = more.within});
        close_interval(to, call->start_ns);
        state->is_inside = false;
    }
}

/* ---- Folds ---- */

/* The meters are read at the start of the slice, and then for each part at its end. */
static void add_fold(reading *work, size_t index, int64_t number, const dumpi_call *end, time_window window,
                     int64_t intervals) {
    fold_slice slice;
    fold_slice_of(end, window, NULL, &slice);
    if (!slice.fold.part_count)
        return;
    row *to = row_at(work, index, number);
    dumpi_call whole = fold_part_as_call(end, &slice, 0);
    whole.end_ns = whole.start_ns;
    whole.cpu_end_ns = whole.cpu_start_ns;
    read_meters(work, &whole);
    add_to(&whole.end_ns, slice.fold.span_ns);
    add_to(&whole.cpu_end_ns, slice.fold.cpu_span_ns);
    add_call(work, to, &whole, (sample){DUMPI_LABEL_LIMIT, .within = work->within}, intervals);
    for (const dumpi_fold_part *part = slice.parts; part < slice.parts + slice.fold.part_count; part++) {
        read_meter(work, METER_CPU, difference(whole.cpu_end_ns, part->cpu_ns), whole.cpu_end_ns);
        read_meter(work, METER_WALL, difference(whole.end_ns, part->time_ns), whole.end_ns);
        add_sample(work, to,
                   (sample){part->signature->label, .bytes.dest = -1, .within = work->within,
                            .folded = part->count});
    }
}

static void sort_fold_by_time(reading *work, size_t index, const dumpi_call *end) {
    const bin *own = &work->plan->bins.items[index];
    time_window all = {bound_time(own->first, work->rows->landmarks),
                       bound_time(own->last, work->rows->landmarks)};
    if (!own->slice_ns || !end->fold->span_ns) {
        add_fold(work, index, own->slice_ns ? span_of(all.from_ns, end->start_ns) / own->slice_ns : 0, end,
                 end->mask & DUMPI_HAS_WALL_TIME ? all : ALL_TIMES, 1);
        return;
    }
    int64_t last_ns = lesser(end->start_ns, all.to_ns);
    for (int64_t ns = greater(dumpi_call_earliest_ns(end), all.from_ns), length_ns; ns < last_ns;
         ns += length_ns) {
        int64_t since_ns = span_of(all.from_ns, ns);
        length_ns = lesser(own->slice_ns - since_ns % own->slice_ns, last_ns - ns);
        add_fold(work, index, since_ns / own->slice_ns, end, (time_window){ns, ns + length_ns}, 1);
    }
}

static void sort_fold(reading *work, const dumpi_call *end) {
    for (size_t i = 0; i < work->plan->bins.count; i++) {
        bin_kind kind = work->plan->bins.items[i].kind;
        const progress *state = &work->bins[i];
        if (kind == BIN_TIMES)
            sort_fold_by_time(work, i, end);
        else if (state->is_inside)
            add_fold(work, i, kind == BIN_MARKED ? state->intervals : 0, end, ALL_TIMES, state->intervals);
    }
}

/* ---- A rank ---- */

static void read_calls(reading *work, reader *from, type_table types) {
    const layout *plan = work->plan;
    bool needs_bytes = columns_have(&plan->sums, "srxl");
    for (const dumpi_event *event; (event = reader_next_event(from)) && event->call;) {
        const dumpi_call *call = event->call;
        if (call->fold)
            sort_fold(work, call);
        read_meters(work, call);
        sample more = {call->signature->label, needs_bytes ? volume_of(event, types) : (volume){0},
                       .within = work->within};
        const char *annotation = call->signature->role == DUMPI_ROLE_ENTER && call->present & 1
                                     ? annotation_of(from->trace, (uint64_t)call->args[0].number)
                                     : NULL;
        for (size_t i = 0; i < plan->bins.count; i++) {
            if (plan->bins.items[i].kind == BIN_TIMES)
                sort_by_time(work, i, call, more);
            else
                sort_by_marks(work, i, call, more, annotation);
        }
    }
    for (size_t i = 0; i < work->rows->list.count; i++)
        if (work->rows->list.items[i].is_open)
            close_interval(&work->rows->list.items[i], work->rows->list.items[i].last_ns);
}

void rows_read(const layout *plan, loop_piece *piece) {
    reader from;
    if (!reader_open_events(&from, piece, piece->in->ranks[piece->index], 0, 0))
        return;
    reading work = {plan, piece->result, TABLE_OF(size_t),
                    .bins = memory_zeroed(plan->bins.count, sizeof *work.bins)};
    work.rows->rank = from.rank;
    for (size_t i = 0; i < plan->bins.count; i++)
        work.bins[i].is_inside = plan->bins.items[i].kind != BIN_TIMES && !*plan->bins.items[i].start.pattern;
    find_counters(&work, dumpi_trace_describe(from.trace));

    dumpi_trace *trace = NULL;
    dumpi_error err;
    type_table types = {0};
    if (dumpi_run_open_rank(piece->in->run, from.rank, DUMPI_VIEW_TRUE, &trace, &err) == DUMPI_OK &&
        dumpi_trace_type_sizes(trace, &types.sizes, &types.count, &err) == DUMPI_OK) {
        find_landmarks(trace, work.rows->landmarks);
        read_calls(&work, &from, types);
    } else {
        loop_report(piece, &err);
    }
    dumpi_trace_close(trace);
    reader_close(&from);
    table_free(&work.positions);
    free(work.bins);
}

void rows_free(void *result) {
    rank_rows *rows = result;
    for (size_t i = 0; i < rows->list.count; i++)
        free(rows->list.items[i].cells);
    free(rows->list.items);
}
