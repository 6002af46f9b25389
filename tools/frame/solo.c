#include "frame/solo.h"

enum { EVENTS_PER_PROGRESS = 1 << 18 };

bool solo_open(solo *from, const feed *all, size_t index, parallel_turn *turn) {
    *from = (solo){.rank = all->ranks[index], .turn = turn};
    dumpi_error err;
    if (dumpi_stream_open(all->atlas, &from->rank, 1, 0, &from->stream, &err) != DUMPI_OK) {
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

void solo_close(solo *from) {
    dumpi_stream_close(from->stream);
}

const dumpi_event *solo_next(solo *from) {
    for (;;) {
        const dumpi_event *event;
        dumpi_error err;
        dumpi_result result = dumpi_stream_next(from->stream, &event, &err);
        if (UNLIKELY(++from->events % EVENTS_PER_PROGRESS == 0))
            parallel_progress(from->turn, dumpi_stream_progress(from->stream));
        if (LIKELY(result == DUMPI_OK))
            return event;
        if (result != DUMPI_END)
            parallel_fail(from->turn, &err);
        if (result == DUMPI_END || result == DUMPI_ENOMEM)
            return NULL;
    }
}
