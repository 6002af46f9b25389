#include "pass/solo.h"

enum { EVENTS_PER_PROGRESS = 1 << 18 };

static bool open_at(solo *from, const feed *all, size_t index, parallel_turn *turn, uint32_t flags,
                    int64_t from_ns) {
    *from = (solo){.rank = all->ranks[index], .turn = turn, .is_silent = all->is_silent, .to_ns = INT64_MAX};
    dumpi_error err;
    if (dumpi_stream_open_at(all->atlas, &from->rank, 1, flags | FEED_FLAGS, from_ns, &from->stream, &err) !=
        DUMPI_OK) {
        parallel_fail(turn, &err);
        return false;
    }
    from->trace = dumpi_stream_trace(from->stream, from->rank);
    if (from->trace)
        return true;
    /* The stream gives the reason in place of events. */
    (void)solo_next(from);
    solo_close(from);
    return false;
}

bool solo_open(solo *from, const feed *all, size_t index, parallel_turn *turn, uint32_t flags) {
    int64_t from_ns, to_ns;
    selection_window(all->in->choice, all->in->origin_ns, &from_ns, &to_ns);
    if (!open_at(from, all, index, turn, flags, from_ns))
        return false;
    /* A region that is open by then ends later. */
    if (!dumpi_trace_describe(from->trace)->name_count)
        from->to_ns = to_ns;
    return true;
}

bool solo_open_whole(solo *from, const feed *all, size_t index, parallel_turn *turn, uint32_t flags) {
    return open_at(from, all, index, turn, flags, INT64_MIN);
}

void solo_close(solo *from) {
    dumpi_stream_close(from->stream);
}

static bool is_needed(solo *from, const dumpi_event *event) {
    if (!event->call)
        return true;
    bool is_late = event->call->start_ns > from->to_ns;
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

const dumpi_event *solo_next(solo *from) {
    for (;;) {
        const dumpi_event *event;
        dumpi_error err;
        dumpi_result result = dumpi_stream_next(from->stream, &event, &err);
        if (UNLIKELY(++from->events % EVENTS_PER_PROGRESS == 0))
            parallel_progress(from->turn, dumpi_stream_progress(from->stream));
        if (LIKELY(result == DUMPI_OK))
            return LIKELY(from->to_ns == INT64_MAX) || is_needed(from, event) ? event : NULL;
        if (result == DUMPI_ENOMEM || (result != DUMPI_END && !from->is_silent))
            parallel_fail(from->turn, &err);
        if (result == DUMPI_END || result == DUMPI_ENOMEM)
            return NULL;
    }
}
