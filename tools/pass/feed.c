#include "pass/feed.h"

#include "lib/progress.h"
#include "pass/survey.h"
#include <stdlib.h>

enum { EVENTS_PER_PROGRESS = 1 << 16 };

bool feed_open(feed *from, tour *in) {
    *from = (feed){.in = in, .atlas = survey_atlas(in), .share = 1, .threads = 1};
    if (!from->atlas)
        return false;
    from->ranks = memory_zeroed(in->about->file_count, sizeof *from->ranks);
    for (size_t i = 0; i < in->about->file_count; i++) {
        uint32_t rank = dumpi_run_file_at(in->run, i)->rank;
        if (selection_has_rank(in->choice, rank))
            from->ranks[from->rank_count++] = rank;
    }
    return true;
}

void feed_close(feed *from) {
    dumpi_stream_close(from->stream);
    dumpi_atlas_close(from->atlas);
    free(from->ranks);
}

static int by_rank(const void *wanted, const void *rank) {
    return COMPARE(*(const int64_t *)wanted, (int64_t) * (const uint32_t *)rank);
}

int64_t feed_index_of(const feed *from, int64_t rank) {
    if ((uint64_t)rank < from->rank_count && from->ranks[rank] == rank)
        return rank;
    const uint32_t *found = bsearch(&rank, from->ranks, from->rank_count, sizeof *found, by_rank);
    return found ? found - from->ranks : -1;
}

static void fail(const feed *from, const dumpi_error *err) {
    if (from->kept_failure)
        *from->kept_failure = *err;
    else
        tour_fail(from->in, err);
}

bool feed_start(feed *from, uint32_t flags) {
    dumpi_stream_close(from->stream);
    dumpi_error err;
    if (dumpi_stream_open_threaded(from->atlas, from->ranks, from->rank_count, flags | FEED_FLAGS,
                                   from->threads, &from->stream, &err) == DUMPI_OK)
        return true;
    from->stream = NULL;
    fail(from, &err);
    return false;
}

const dumpi_event *feed_next(feed *from) {
    for (;;) {
        const dumpi_event *event;
        dumpi_error err;
        dumpi_result result = dumpi_stream_next(from->stream, &event, &err);
        if (++from->events % EVENTS_PER_PROGRESS == 0 && !from->kept_failure)
            progress_update(from->share * dumpi_stream_progress(from->stream));
        if (result == DUMPI_OK)
            return event;
        if (result == DUMPI_ENOMEM || (result != DUMPI_END && !from->is_silent && !from->kept_failure))
            fail(from, &err);
        if (result == DUMPI_END || result == DUMPI_ENOMEM)
            return NULL;
    }
}
