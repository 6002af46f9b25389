#include "inspect/dump/listing.h"

#include "pass/loop.h"
#include "pass/reader.h"
#include "pass/survey.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/stat.h>

/* A span's text is to fit the memory that a job has for output that waits. */
enum { CALLS_PER_SPAN = 1 << 14, SMALLEST_DIVIDED_FILE = 128 * 1024 };

/* Some calls of one rank, as dumpi_trace_limit() takes them. They do not depend on the number of threads. */
typedef struct call_span {
    uint32_t rank;
    uint64_t first, end;
    size_t file; /* in the run */
} call_span;

/* Opening a file and naming its paths can cost as much as printing a span, so later spans take these over. */
typedef struct open_rank {
    reader from;
    line_printer *printer;
} open_rank;

typedef struct call_listing {
    const run_input *in;
    line_style style;
    ARRAY_OF(call_span) spans;
    scope_history *histories; /* by file */
    pthread_mutex_t lock;     /* of `idle` */
    ARRAY_OF(open_rank) idle;
} call_listing;

/* The numbers of the calls that return at the selected times. False if the file cannot be divided. */
static bool find_selected_calls(const run_input *in, dumpi_trace *trace, uint64_t *first, uint64_t *end) {
    const dumpi_trace_info *about = dumpi_trace_describe(trace);
    if (trace_may_be_running(about->state) || about->calls < 0 || !dumpi_trace_limit(trace, 0, UINT64_MAX))
        return false;
    /* A damaged file may claim any number. Even a packed call takes a part of a byte. */
    *first = about->first_call;
    *end = *first + ((uint64_t)about->calls / 64 < about->bytes ? (uint64_t)about->calls : 0);
    int64_t from_ns, to_ns;
    uint64_t from = *first, to = *end;
    selection_window(&in->choice, in->origin_ns, &from_ns, &to_ns);
    if ((from_ns != INT64_MIN && dumpi_trace_seek_time(trace, from_ns, &from, NULL) != DUMPI_OK) ||
        (to_ns != INT64_MAX && dumpi_trace_seek_time(trace, to_ns, &to, NULL) != DUMPI_OK))
        return false;
    *first = from > *first ? from : *first;
    *end = to < *end ? to : *end;
    return true;
}

/* Other than the world and each rank's MPI_COMM_SELF. */
static bool has_own_scopes(const call_listing *all) {
    return dumpi_atlas_scope_count(all->in->atlas, DUMPI_KIND_COMM) > 1 + all->in->about->file_count ||
           dumpi_atlas_scope_count(all->in->atlas, DUMPI_KIND_WIN) ||
           dumpi_atlas_scope_count(all->in->atlas, DUMPI_KIND_FILE);
}

/* Failures are left for the reading to report. */
static void divide(call_listing *all, size_t index) {
    const dumpi_run_file *file = dumpi_run_file_at(all->in->run, index);
    if (!selection_has_rank(&all->in->choice, file->rank))
        return;
    struct stat about;
    dumpi_trace *trace = NULL;
    uint64_t first, end, begun = 0;
    ARRAY_OF(uint64_t) later = {0};
    if (stat(file->path, &about) == 0 && about.st_size >= SMALLEST_DIVIDED_FILE &&
        dumpi_run_open_rank(all->in->run, file->rank, DUMPI_VIEW_TRUE, &trace, NULL) == DUMPI_OK &&
        find_selected_calls(all->in, trace, &first, &end)) {
        for (; first < end && end - first > CALLS_PER_SPAN; begun = first) {
            *ARRAY_ADD(later) = first += CALLS_PER_SPAN;
            *ARRAY_ADD(all->spans) = (call_span){file->rank, begun, first, index};
        }
    }
    if (later.count && has_own_scopes(all))
        all->histories[index] =
            scope_ids_find_history(all->in->atlas, trace, file->rank, later.items, later.count);
    free(later.items);
    dumpi_trace_close(trace);
    *ARRAY_ADD(all->spans) = (call_span){file->rank, begun, UINT64_MAX, index};
}

static bool makes_scopes_by_calls(const dumpi_trace *trace) {
    const dumpi_trace_info *about = dumpi_trace_describe(trace);
    for (unsigned label = 0; about->flags & DUMPI_TRACE_CLASSIC_VALUES && label < DUMPI_LABEL_LIMIT;
         label++) {
        const dumpi_signature *signature = dumpi_signature_of(label);
        if (signature && signature->role == DUMPI_ROLE_CONSTRUCTOR &&
            (dumpi_trace_calls_held(trace, label) || !about->footer_called))
            return true;
    }
    return false;
}

static void close_rank(open_rank *open) {
    line_end(open->printer);
    reader_close(&open->from);
}

/* Closes on the way those of other ranks, whose spans have all begun. */
static bool take_idle(call_listing *all, const call_span *span, open_rank *open) {
    for (;;) {
        pthread_mutex_lock(&all->lock);
        bool has_any = all->idle.count;
        if (has_any)
            *open = all->idle.items[--all->idle.count];
        pthread_mutex_unlock(&all->lock);
        if (!has_any || (open->from.rank == span->rank && span->first))
            return has_any;
        close_rank(open);
    }
}

static bool begin_span(call_listing *all, const call_span *span, loop_piece *piece, open_rank *open) {
    if (take_idle(all, span, open))
        reader_hand_over(&open->from, piece, 0);
    else if (reader_open_calls(&open->from, piece, span->rank, 0))
        open->printer = line_begin(all->style, all->in->origin_ns);
    else
        return false;
    line_direct(open->printer, &piece->out, &piece->code);
    dumpi_trace_limit(open->from.calls, span->first, span->end);
    return true;
}

static void end_span(call_listing *all, const call_span *span, open_rank *open) {
    if (span->end == UINT64_MAX || open->from.has_lost || open->from.has_skipped) {
        close_rank(open);
        return;
    }
    pthread_mutex_lock(&all->lock);
    *ARRAY_ADD(all->idle) = *open;
    pthread_mutex_unlock(&all->lock);
}

/* Like a call, a fold that is under way at the selected times is shown whole. */
static void print_fold(const run_input *in, line_printer *printer, scope_ids *ids, const dumpi_call *end) {
    dumpi_call whole = {.mask = end->mask, .start_ns = dumpi_call_earliest_ns(end), .end_ns = end->start_ns};
    if (!selection_has_time(&in->choice, &whole, in->origin_ns))
        return;
    fold_slice slice;
    fold_slice_of(end, ALL_TIMES, in->choice.skipped, &slice);
    line_print_fold(printer, ids, end, &slice);
}

static void print_span(void *context, loop_piece *piece) {
    call_listing *all = context;
    const call_span *span = &all->spans.items[piece->index];
    open_rank open;
    if (!begin_span(all, span, piece, &open))
        return;
    reader *from = &open.from;
    scope_ids ids;
    scope_ids_follow(&ids, all->in->atlas, from->calls, span->rank);
    ids.earlier = &all->histories[span->file];
    ids.first_call = span->first;
    bool follows_calls = makes_scopes_by_calls(from->trace);
    if (!span->first && !follows_calls)
        reader_skip_ahead(from);
    for (const dumpi_call *call; !piece->out.error && (call = reader_next_call(from));) {
        if (follows_calls)
            scope_ids_take_classic_call(&ids, call, from->count - 1);
        if (call->fold)
            print_fold(all->in, open.printer, &ids, call);
        if (selection_has_call(&all->in->choice, call, all->in->origin_ns))
            line_print(open.printer, &ids, call);
    }
    dumpi_trace_on_definition(from->calls, NULL, NULL);
    scope_ids_free(&ids);
    end_span(all, span, &open);
}

void listing_print(output *out, run_input *in, line_style style) {
    static const loop printing = {.work = print_span};
    if (!survey_atlas(in))
        return;
    call_listing all = {in, style, .histories = memory_zeroed(in->about->file_count, sizeof *all.histories),
                        .lock = PTHREAD_MUTEX_INITIALIZER};
    for (size_t i = 0; i < in->about->file_count; i++)
        divide(&all, i);
    line_print_heading(out, style);
    loop_run((loop_plan){&printing, in, all.spans.count, &all, .out = out});
    for (size_t i = 0; i < in->about->file_count; i++)
        free(all.histories[i].items);
    while (all.idle.count)
        close_rank(&all.idle.items[--all.idle.count]);
    free(all.idle.items);
    free(all.histories);
    free(all.spans.items);
}
