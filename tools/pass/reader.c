#include "pass/reader.h"

enum { READS_PER_PROGRESS = 1 << 16 };

void reader_fail(reader *from, const dumpi_error *err) {
    from->has_lost = true;
    if (from->is_quiet && err->result != DUMPI_ENOMEM)
        return;
    if (from->piece)
        loop_report(from->piece, err);
    else
        run_input_fail(from->command, err);
}

/* ---- Opening ---- */

static void begin(reader *from, const run_input *in, loop_piece *piece, uint32_t rank, unsigned how) {
    *from = (reader){.in = in, .piece = piece, .rank = rank, .is_quiet = how & READ_QUIETLY || in->is_quiet};
    selection_window(&in->choice, in->origin_ns, &from->from_ns, &from->to_ns);
    from->from_ns = how & READ_FROM_START ? INT64_MIN : from->from_ns;
    from->to_ns = how & READ_TO_END ? INT64_MAX : from->to_ns;
}

static bool check(reader *from, dumpi_result result, const dumpi_error *err) {
    if (result != DUMPI_OK)
        reader_fail(from, err);
    return result == DUMPI_OK;
}

bool reader_open_calls(reader *from, loop_piece *piece, uint32_t rank, unsigned how) {
    begin(from, piece->in, piece, rank, how);
    dumpi_error err;
    if (!check(from, dumpi_run_open_rank(from->in->run, rank, DUMPI_VIEW_TRUE, &from->calls, &err), &err))
        return false;
    from->trace = from->calls;
    from->has_lost = dumpi_trace_describe(from->trace)->state == DUMPI_TRACE_CUT;
    return true;
}

bool reader_open_events(reader *from, loop_piece *piece, uint32_t rank, unsigned how, uint32_t flags) {
    begin(from, piece->in, piece, rank, how);
    dumpi_error err;
    if (!check(from,
               dumpi_stream_open_at(from->in->atlas, &rank, 1, flags | DUMPI_STREAM_EARLY_LEAKS,
                                    from->from_ns, &from->stream, &err),
               &err))
        return false;
    from->trace = dumpi_stream_trace(from->stream, rank);
    if (from->trace)
        return true;
    /* The stream gives the reason in place of events. */
    (void)reader_next_event(from);
    reader_close(from);
    return false;
}

bool reader_open_merged(reader *from, run_input *in, loop_piece *piece, unsigned how, uint32_t flags,
                        unsigned threads) {
    begin(from, in, piece, 0, how | READ_ALL_TIMES);
    from->command = in;
    dumpi_error err;
    return check(from,
                 dumpi_stream_open_threaded(in->atlas, how & READ_ALL_RANKS ? NULL : in->ranks,
                                            in->rank_count, flags | DUMPI_STREAM_EARLY_LEAKS, threads,
                                            &from->stream, &err),
                 &err);
}

void reader_close(reader *from) {
    dumpi_trace_close(from->calls);
    dumpi_stream_close(from->stream);
}

void reader_hand_over(reader *from, loop_piece *piece, unsigned how) {
    dumpi_trace *calls = from->calls;
    begin(from, piece->in, piece, from->rank, how);
    from->trace = from->calls = calls;
}

/* ---- Totals ---- */

dumpi_totals *reader_open_totals(reader *from) {
    dumpi_totals *totals = NULL;
    dumpi_error err;
    if (dumpi_trace_describe(from->trace)->totals && !selection_by_time(&from->in->choice))
        check(from, dumpi_totals_open(from->trace, &totals, &err), &err);
    return totals;
}

bool reader_has_all_in(const reader *from, const dumpi_totals *totals) {
    dumpi_totals_kind kind = dumpi_trace_describe(from->trace)->totals;
    return totals && (kind == DUMPI_TOTALS_ONLY || kind == DUMPI_TOTALS_BESIDE_RING);
}

void reader_each_sample(reader *from, void (*visit)(void *context, const dumpi_sample *sample),
                        void *context) {
    dumpi_error err;
    check(from, dumpi_trace_each_sample(from->trace, visit, context, &err), &err);
}

/* ---- Calls ---- */

bool reader_has_counts(const reader *from) {
    const dumpi_trace_info *about = dumpi_trace_describe(from->trace);
    return about->state != DUMPI_TRACE_CUT && !(about->flags & DUMPI_TRACE_CLASSIC_FILE);
}

void reader_skip_ahead(reader *from) {
    if (from->from_ns == INT64_MIN)
        return;
    dumpi_error err;
    from->has_skipped = true;
    check(from, dumpi_trace_seek_time(from->calls, from->from_ns, NULL, &err), &err);
}

/* After a read that gave nothing: whether there may be more. */
static bool goes_on(reader *from, dumpi_result result, const dumpi_error *err) {
    if (result != DUMPI_END)
        reader_fail(from, err);
    return result != DUMPI_END && result != DUMPI_ENOMEM;
}

const dumpi_call *reader_next_call(reader *from) {
    const dumpi_call *call;
    dumpi_error err;
    for (dumpi_result result; UNLIKELY((result = dumpi_trace_next(from->calls, &call, &err)) != DUMPI_OK);)
        if (!goes_on(from, result, &err))
            return NULL;
    if (UNLIKELY(call->start_ns > from->to_ns) && dumpi_call_earliest_ns(call) > from->to_ns &&
        dumpi_trace_is_past(from->calls, from->to_ns)) {
        from->has_skipped = true;
        return NULL;
    }
    if (UNLIKELY(++from->count % READS_PER_PROGRESS == 0))
        loop_progress(from->piece, dumpi_trace_progress(from->trace));
    return call;
}

/* ---- Events ---- */

static bool is_needed(reader *from, const dumpi_event *event) {
    if (!event->call)
        return true;
    bool is_late = dumpi_call_earliest_ns(event->call) > from->to_ns;
    /* What lay between failed polls is told only when they end. */
    bool ends_polling = event->polling && event->polling->start_ns <= from->to_ns;
    bool may_be_polling = event->is_polling && !event->posted_count && !event->completed_count;
    if (is_late && !from->under_way && !ends_polling && !may_be_polling &&
        dumpi_stream_is_past(from->stream, from->rank, from->to_ns))
        return false;
    from->under_way += is_late ? 0 : event->posted_count;
    for (size_t i = 0; i < event->completed_count; i++) {
        const dumpi_call_mark *posted = &event->completed[i]->posted;
        from->under_way -= posted->signature && posted->start_ns <= from->to_ns;
    }
    return true;
}

const dumpi_event *reader_next_event(reader *from) {
    const dumpi_event *event;
    dumpi_error err;
    for (dumpi_result result; UNLIKELY((result = dumpi_stream_next(from->stream, &event, &err)) != DUMPI_OK);)
        if (!goes_on(from, result, &err))
            return NULL;
    if (UNLIKELY(++from->count % READS_PER_PROGRESS == 0))
        loop_progress(from->piece, dumpi_stream_progress(from->stream));
    return LIKELY(from->to_ns == INT64_MAX) || is_needed(from, event) ? event : NULL;
}
