#include "convert/tracks.h"

#include "lib/message.h"
#include "lib/progress.h"
#include "lib/units.h"

#include <stdlib.h>

#define FIRST_COUNTER_ID (UINT64_C(1) << 33)

typedef struct track_export {
    timeline line;
    const track_encoding *encoding;
    uint64_t backward_arrows;
} track_export;

uint64_t tracks_arrow_to(tracks *to, const dumpi_operation *op) {
    const partner *send = partner_of(op);
    if (!send || !send->is_shown || !timeline_shows(to->line, &op->completed))
        return 0;
    bool is_backward = timeline_end_of(to->line, &op->completed) - 1 <= send->start_ns;
    to->backward_arrows += is_backward;
    return is_backward ? 0 : send->id;
}

/* Takes over `text`. */
static char *printable(char *text) {
    char *escaped = escape_copy(text);
    free(text);
    return escaped;
}

static void begin_rank(void *own, void *whole, const span_rank *rank) {
    const track_export *all = whole;
    *(tracks *)own = (tracks){.line = &all->line,
                              .of = rank->of,
                              .encoding = all->encoding,
                              .out = rank->out,
                              .totals = {[DUMPI_OUTWARD] = {.name = memory_copy_text("bytes sent")},
                                         [DUMPI_INWARD] = {.name = memory_copy_text("bytes received")}}};
}

/* A thread's `user` has a track for each of the rank's counters. */
static void begin_thread(void *own, span_thread *on) {
    tracks *to = own;
    const words *names = &to->of->counters;
    char *process = printable(memory_printf("rank %u on %s", to->of->rank, to->of->host)),
         *thread = memory_printf("thread %u", on->number);
    counter_track *counters = on->user = memory_zeroed(names->count, sizeof *counters);
    for (size_t i = 0; i < names->count; i++)
        counters[i].name = printable(memory_printf("%s, %s", names->items[i], thread));
    to->encoding->begin_thread(to, on, process, thread);
    free(process);
    free(thread);
}

static void end_thread(void *own, span_thread *on) {
    const tracks *to = own;
    counter_track *counters = on->user;
    for (size_t i = 0; i < to->of->counters.count; i++)
        free(counters[i].name);
    free(counters);
}

static void count(tracks *to, const span_edge *edge, counter_track *track, int64_t value) {
    bool is_new = !track->id;
    if (is_new)
        track->id = FIRST_COUNTER_ID + to->counter_tracks++ * timeline_rank_limit(to->line) + to->of->rank;
    else if (value == track->value)
        return;
    track->value = value;
    to->encoding->count(to, edge, track, is_new);
}

static void count_events(tracks *to, const span_edge *edge) {
    counter_track *counters = edge->on->user;
    for (size_t i = 0; i < edge->counter_count; i++)
        count(to, edge, &counters[i], span_counter(edge, i));
}

static void enter(void *own, const span_edge *edge) {
    tracks *to = own;
    if (edge->event)
        scope_ids_take_event(&to->ids, edge->event);
    to->encoding->enter(to, edge);
    count_events(to, edge);
}

static void leave(void *own, const span_edge *edge) {
    tracks *to = own;
    to->encoding->leave(to, edge);
    count_events(to, edge);
    for (dumpi_direction direction = DUMPI_OUTWARD; edge->event && direction <= DUMPI_INWARD; direction++) {
        counter_track *total = &to->totals[direction];
        uint64_t bytes = (uint64_t)span_bytes(edge, direction);
        if (bytes)
            count(to, edge, total, (int64_t)((uint64_t)total->value + bytes));
    }
}

static void gather_rank(void *own, void *whole, const timeline_rank *of, dumpi_error *error) {
    (void)of, (void)error;
    ((track_export *)whole)->backward_arrows += ((tracks *)own)->backward_arrows;
}

static void release_rank(void *own) {
    tracks *to = own;
    to->encoding->end_process(to);
    scope_ids_free(&to->ids);
    free(to->totals[DUMPI_OUTWARD].name);
    free(to->totals[DUMPI_INWARD].name);
}

static bool write_file(track_export *all, const partners *sends) {
    static const span_sink sink = {sizeof(tracks), begin_rank, begin_thread, enter,
                                   leave,          end_thread, gather_rank,  .release = release_rank};
    destination *dest = all->line.job->out;
    output out;
    if (!destination_create(dest, "", &out, &dest->error))
        return false;
    output_text(&out, all->encoding->head);
    bool written = spans_walk(
        &(span_walk){.line = &all->line, .sink = &sink, .whole = all, .out = &out, .sends = sends});
    output_text(&out, all->encoding->tail);
    return destination_close(&out, &dest->error) && written;
}

bool tracks_write(conversion *job, const track_encoding *encoding) {
    const double first_share = 0.25;
    track_export all = {.encoding = encoding};
    if (!timeline_open(&all.line, job))
        return false;
    partners sends;
    progress_phase(0, first_share);
    bool written = partners_collect(&sends, &all.line);
    progress_phase(first_share, 1);
    written = written && write_file(&all, &sends);
    if (written && all.backward_arrows)
        message_say("messages with no arrow, since by the clocks they arrive before they are sent: %s",
                    units_count(all.backward_arrows).text);
    partners_free(&sends);
    timeline_close(&all.line);
    return written;
}
