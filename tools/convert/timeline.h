/* What the ranks of a timeline share, so that each can then be written alone: the times, which count from the
 * start of the run's first call, the regions, and a few facts about each rank. spans.h walks it. */
#ifndef DUMPI_CONVERT_TIMELINE_H
#define DUMPI_CONVERT_TIMELINE_H

#include "convert/converter.h"
#include "convert/regions.h"
#include "pass/reader.h"

/* The texts are "" where the trace does not say, or cannot be read. */
typedef struct timeline_rank {
    uint32_t rank, index; /* in the world, and among the selected */
    bool is_readable, has_regions, is_bound;
    char *host, *pid, *cpus;
    words counters;
    dumpi_clock_sample clock; /* the first, or zeros */
} timeline_rank;

typedef struct timeline {
    conversion *job;
    run_input *in;
    timeline_rank *ranks; /* for each selected rank */
    region_list regions;
    int64_t calendar_ns; /* time 0, since 1970 */
    bool is_untimed;

    pthread_mutex_t lock;
    int64_t last_return_ns; /* -1 until it is needed */
} timeline;

/* Prints the error if it returns false; there is then nothing to close. */
bool timeline_open(timeline *line, conversion *job);
void timeline_close(timeline *line);

/* Reading opens it. */
void timeline_serialise(serialiser *data, timeline *line, conversion *job);

/* Whether neither this call nor any later one is under way at the selected times. */
static inline bool timeline_is_past(reader *from, const dumpi_call *call) {
    return call->start_ns > from->to_ns && dumpi_call_earliest_ns(call) > from->to_ns &&
           dumpi_stream_is_past(from->stream, from->rank, from->to_ns);
}

/* When the last call of any rank returned. Any thread may ask. */
int64_t timeline_last_return(timeline *line);

/* One more than the highest selected rank. */
static inline uint32_t timeline_rank_limit(const timeline *line) {
    return line->in->ranks[line->in->rank_count - 1] + 1;
}

static inline int64_t timeline_since_origin(const timeline *line, int64_t ns) {
    const uint64_t latest_ns = UINT64_C(1) << 61;
    int64_t origin_ns = line->in->origin_ns;
    uint64_t since = ns <= origin_ns ? 0 : (uint64_t)ns - (uint64_t)origin_ns;
    return (int64_t)(since > latest_ns ? latest_ns : since);
}

enum { TIMELINE_UNTIMED_NS = 1000 };

/* Where the start and the end of the rank's call with this number are shown, if their wall time is `ns`. */
static inline int64_t timeline_start_at(const timeline *line, int64_t ns, uint64_t number) {
    return line->is_untimed ? (int64_t)(2 * number * TIMELINE_UNTIMED_NS) : timeline_since_origin(line, ns);
}

static inline int64_t timeline_end_at(const timeline *line, int64_t ns, uint64_t number) {
    return timeline_start_at(line, ns, number) + (line->is_untimed ? TIMELINE_UNTIMED_NS : 0);
}

static inline int64_t timeline_start_of(const timeline *line, const dumpi_call_mark *call) {
    return timeline_start_at(line, call->start_ns, call->number);
}

static inline int64_t timeline_end_of(const timeline *line, const dumpi_call_mark *call) {
    return timeline_end_at(line, call->end_ns, call->number);
}

static inline bool timeline_selects(const timeline *line, int64_t start_ns, int64_t end_ns) {
    return start_ns <= line->in->choice.to_ns && end_ns >= line->in->choice.from_ns;
}

/* Whether that call is in the trace and is selected. */
static inline bool timeline_shows(const timeline *line, const dumpi_call_mark *call) {
    return call->signature &&
           timeline_selects(line, timeline_start_of(line, call), timeline_end_of(line, call));
}

#endif
