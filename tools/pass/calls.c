#include "pass/calls.h"

enum { CALLS_PER_PROGRESS = 1 << 17 };

void calls_fail(call_source *from, const dumpi_error *err) {
    from->is_whole = false;
    if (!from->is_quiet)
        parallel_fail(from->turn, err);
}

static bool open_trace(call_source *from, uint32_t rank) {
    const tour *in = from->in;
    dumpi_error err;
    if (dumpi_run_open_rank(in->run, rank, DUMPI_VIEW_TRUE, &from->trace, &err) != DUMPI_OK) {
        calls_fail(from, &err);
        return false;
    }
    from->is_whole = dumpi_trace_describe(from->trace)->state != DUMPI_TRACE_CUT;
    selection_window(in->choice, in->origin_ns, &from->from_ns, &from->to_ns);
    return true;
}

bool calls_open(call_source *from, const tour *in, uint32_t rank, parallel_turn *turn) {
    *from = (call_source){.in = in, .turn = turn};
    return open_trace(from, rank);
}

bool calls_open_quietly(call_source *from, const tour *in, uint32_t rank, parallel_turn *turn) {
    *from = (call_source){.in = in, .turn = turn, .is_quiet = true};
    return open_trace(from, rank);
}

void calls_close(call_source *from) {
    dumpi_trace_close(from->trace);
}

bool calls_are_counted(const call_source *from) {
    const dumpi_trace_info *about = dumpi_trace_describe(from->trace);
    return about->state != DUMPI_TRACE_CUT && !(about->flags & DUMPI_TRACE_CLASSIC_FILE);
}

void calls_skip_ahead(call_source *from) {
    if (from->from_ns == INT64_MIN)
        return;
    dumpi_error err;
    from->has_skipped = true;
    if (dumpi_trace_seek_time(from->trace, from->from_ns, NULL, &err) != DUMPI_OK)
        calls_fail(from, &err);
}

const dumpi_call *calls_next(call_source *from) {
    const dumpi_call *call;
    dumpi_error err;
    for (dumpi_result result; UNLIKELY((result = dumpi_trace_next(from->trace, &call, &err)) != DUMPI_OK);) {
        if (result != DUMPI_END)
            calls_fail(from, &err);
        if (result == DUMPI_END || result == DUMPI_ENOMEM)
            return NULL;
    }
    if (UNLIKELY(call->start_ns > from->to_ns) && dumpi_trace_is_past(from->trace, from->to_ns)) {
        from->has_skipped = true;
        return NULL;
    }
    if (UNLIKELY(++from->count % CALLS_PER_PROGRESS == 0))
        parallel_progress(from->turn, dumpi_trace_progress(from->trace));
    return call;
}
