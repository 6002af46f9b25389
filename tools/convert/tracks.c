#include "convert/tracks.h"

#include <stdlib.h>

#define FIRST_COUNTER_ID (UINT64_C(1) << 33)

/* A strand's `user`: the bytes so far in each direction, which only thread 0 keeps, then the PAPI counters.
 */
enum { BYTE_TRACKS = 2 };

uint32_t tracks_tid(const tracks *to, const strand *on) {
    const feed *from = &to->line.from;
    return on->thread ? from->ranks[from->rank_count - 1] + 1 + on->serial : tracks_pid(on);
}

static char *printable(char *text) {
    output out = output_in_memory();
    escape_plain(&out, text);
    free(text);
    output_string(&out);
    return out.start;
}

static void begin_strand(void *self, strand *on) {
    tracks *to = self;
    const dumpi_trace_info *about = dumpi_trace_describe(on->trace);
    char *process = printable(memory_printf("rank %u on %s", on->rank, about->host)),
         *thread = memory_printf("thread %u", on->thread);
    counter_track *counters = on->user = memory_zeroed(BYTE_TRACKS + about->counter_count, sizeof *counters);
    counters[DUMPI_OUTWARD].name = memory_copy_text("bytes sent");
    counters[DUMPI_INWARD].name = memory_copy_text("bytes received");
    for (size_t i = 0; i < about->counter_count; i++)
        counters[BYTE_TRACKS + i].name = printable(memory_printf("%s, %s", about->counter_names[i], thread));
    to->encoding->begin_thread(to, on, process, thread);
    free(process);
    free(thread);
}

static bool end_strand(void *self, strand *on) {
    counter_track *counters = on->user;
    for (size_t i = 0; i < BYTE_TRACKS + dumpi_trace_describe(on->trace)->counter_count; i++)
        free(counters[i].name);
    free(counters);
    return !((tracks *)self)->out.error;
}

static void count(tracks *to, const span_edge *edge, counter_track *track, int64_t value) {
    bool is_new = !track->id;
    if (is_new)
        track->id = FIRST_COUNTER_ID + to->counter_tracks++;
    else if (value == track->value)
        return;
    track->value = value;
    to->encoding->count(to, edge, track, is_new);
}

static void count_events(tracks *to, const span_edge *edge) {
    counter_track *counters = edge->on->user;
    for (size_t i = 0; i < edge->counter_count && i < dumpi_trace_describe(edge->on->trace)->counter_count;
         i++)
        count(to, edge, &counters[BYTE_TRACKS + i], span_counter(edge, i));
}

static void enter(void *self, const span_edge *edge) {
    tracks *to = self;
    to->encoding->enter(to, edge);
    count_events(to, edge);
}

static void leave(void *self, const span_edge *edge) {
    tracks *to = self;
    to->encoding->leave(to, edge);
    count_events(to, edge);
    if (!edge->event || !(edge->event->posted_count || edge->event->completed_count))
        return;
    counter_track *totals = timeline_strand(&to->line, edge->on->rank, 0)->user;
    for (dumpi_direction direction = DUMPI_OUTWARD; direction <= DUMPI_INWARD; direction++) {
        uint64_t bytes = (uint64_t)timeline_bytes(edge->event, direction);
        if (bytes)
            count(to, edge, &totals[direction], (int64_t)((uint64_t)totals[direction].value + bytes));
    }
}

bool tracks_write(conversion *job, const track_encoding *encoding, void *user) {
    static const timeline_sink sink = {true, begin_strand, enter, leave, end_strand, NULL};
    tracks to = {.encoding = encoding, .user = user};
    if (!timeline_open(&to.line, job))
        return false;
    bool written = staging_create(job->out, "", &to.out);
    if (written) {
        output_text(&to.out, encoding->head);
        written = timeline_walk(&to.line, &sink, &to);
        output_text(&to.out, encoding->tail);
        written &= staging_close(&to.out);
    }
    timeline_close(&to.line);
    return written;
}
