/* A Heph trace of another program: a rank for each stream, a thread for each substream and a region for each
 * event. Heph writes an event when it ends, so the edges have to be sorted. */
#include "convert/heph/reader.h"
#include "lib/progress.h"
#include "lib/sorter.h"
#include "lib/units.h"

#include <inttypes.h>
#include <stdlib.h>

enum { SORT_BATCH = 1 << 15 };

typedef struct region_event {
    uint64_t rank; /* what the sorter sorts by */
    uint64_t start_ns, end_ns;
    uint32_t thread, name;
} region_event;

typedef struct region_edge {
    uint64_t key; /* likewise */
    uint64_t ns;
    uint32_t thread, name;
    uint64_t begins;
} region_edge;

typedef struct heph_stream {
    uint32_t id, next_counter, threads;
    uint64_t lost, gaps;
    uint64_t first_gap; /* an offset */
} heph_stream;

typedef struct region_import {
    heph_reader *in;
    ARRAY_OF(heph_stream) streams; /* by rank: in the order in which they appear */
    words names;
    table ranks, threads, name_numbers; /* their numbers, plus 1 */
    sorter *events;
    uint32_t damage;
} region_import;

/* ---- Sorting the events by rank ---- */

static uint32_t count_event(region_import *work, const heph_event *event) {
    uint32_t *rank = table_at(&work->ranks, TABLE_KEY(event->stream));
    if (!*rank) {
        *ARRAY_ADD(work->streams) = (heph_stream){.id = event->stream, .next_counter = event->counter};
        *rank = (uint32_t)work->streams.count;
    }
    heph_stream *stream = &work->streams.items[*rank - 1];
    if (event->counter != stream->next_counter && !stream->gaps++)
        stream->first_gap = work->in->offset;
    stream->lost += event->counter - stream->next_counter;
    stream->next_counter = event->counter + 1;
    return *rank - 1;
}

static void add_event(region_import *work, sorter_writer *to, const heph_event *event) {
    uint32_t rank = count_event(work, event),
             *thread = table_at(&work->threads, TABLE_KEY(rank, (int64_t)event->substream)),
             *name = table_at(&work->name_numbers, table_key_of_text(event->description));
    if (!*thread)
        *thread = ++work->streams.items[rank].threads;
    if (!*name) {
        words_add(&work->names, event->description);
        *name = (uint32_t)work->names.count;
    }
    if (event->end_ns < event->start_ns || event->end_ns >= TARGET_LATEST_NS)
        target_damage(work->in->to, "offset %" PRIu64 ": the event has impossible times", work->in->offset);
    else
        sorter_add(to, &(region_event){rank, event->start_ns, event->end_ns, *thread - 1, *name - 1});
}

static void end_sorting(target *to, sorter *done) {
    if (sorter_error(done))
        target_fail(to, "cannot sort its events: %s", strerror(sorter_error(done)));
    sorter_free(done);
}

/* ---- One rank ---- */

/* Of the edges at one time, ends come first, inner before outer; then beginnings, outer before inner; then
 * the events that take no time. A later event is the outer one, so its number breaks the ties. */
static void add_edges(sorter_writer *to, const region_event *event, uint64_t number) {
    const uint64_t middle = UINT64_C(1) << 43;
    bool is_instant = event->start_ns == event->end_ns;
    uint64_t begin_key = is_instant ? middle + 2 * number : middle - 1 - number;
    sorter_add(to, &(region_edge){begin_key, event->start_ns, event->thread, event->name, true});
    sorter_add(to, &(region_edge){is_instant ? begin_key + 1 : number, event->end_ns, event->thread,
                                  event->name, false});
}

static sorter *sort_ties(const region_import *work, const target *to) {
    sorter *edges = sorter_new(sizeof(region_edge), SORT_BATCH, to->out->hidden);
    sorter_writer *adding = sorter_begin_writing(edges, 0);
    sorter_reader *events = sorter_begin_reading(work->events, (sorter_slice){to->index, to->index});
    uint64_t number = 0;
    for (const region_event *event; (event = sorter_next(events));)
        add_edges(adding, event, number++);
    sorter_end_reading(events);
    sorter_end_writing(adding);
    return edges;
}

/* Sorting is stable, so the last key counts most. */
static sorter *sort_by_time(target *to, sorter *edges) {
    sorter *sorted = sorter_new(sizeof(region_edge), SORT_BATCH, to->out->hidden);
    sorter_writer *adding = sorter_begin_writing(sorted, 0);
    sorter_reader *from = sorter_begin_reading(edges, SORTER_ALL);
    for (const region_edge *next; (next = sorter_next(from));) {
        region_edge edge = *next;
        edge.key = edge.ns;
        sorter_add(adding, &edge);
    }
    sorter_end_reading(from);
    sorter_end_writing(adding);
    end_sorting(to, edges);
    return sorted;
}

static void put_edge(const region_import *work, target *to, table *keys, const region_edge *edge) {
    uint64_t *key = table_at(keys, TABLE_KEY(edge->name));
    if (!*key) {
        *key = keys->count;
        target_fact(to, (fact){.type = FACT_NAME, .key = *key, .name = work->names.items[edge->name]});
    }
    target_region(to, edge->begins, *key, edge->thread, (int64_t)edge->ns);
}

static void begin_rank(const region_import *work, target *to, int64_t first_ns) {
    uint32_t rank = (uint32_t)to->index;
    const heph_stream *stream = &work->streams.items[rank];
    int64_t epoch_ns = work->in->epoch_ns;
    target_begin_rank(to,
                      &(prologue){.rank = rank,
                                  .size = (uint32_t)work->streams.count,
                                  .start_time = epoch_ns / NS_PER_SECOND,
                                  .host = "",
                                  .user = ""},
                      first_ns);
    to->lacks = work->damage | LACKS_ARGUMENTS | (stream->gaps ? LACKS_EVENTS : 0);
    target_property(to, "import.stream", "%u", stream->id);
    target_property(to, "clock.epoch", "%" PRId64, epoch_ns);
    if (stream->gaps)
        target_note(to, "stream %u: the counters show %s lost event%s, first before offset %" PRIu64,
                    stream->id, units_count(stream->lost).text, units_plural(stream->lost),
                    stream->first_gap);
}

static void read_rank(target *to, void *context) {
    const region_import *work = context;
    if (!target_wants_rank(to, (uint32_t)to->index))
        return;
    sorter *edges = sort_by_time(to, sort_ties(work, to));
    sorter_reader *from = sorter_begin_reading(edges, SORTER_ALL);
    const region_edge *edge = sorter_next(from);
    table keys = TABLE_OF(uint64_t);
    begin_rank(work, to, edge ? (int64_t)edge->ns : 0);
    for (; edge && !to->failed; edge = sorter_next(from))
        put_edge(work, to, &keys, edge);
    target_end_rank(to, "exit");
    table_free(&keys);
    sorter_end_reading(from);
    end_sorting(to, edges);
}

void heph_import_regions(heph_reader *in) {
    const double first_share = 0.3;
    region_import work = {.in = in,
                          .ranks = TABLE_OF(uint32_t),
                          .threads = TABLE_OF(uint32_t),
                          .name_numbers = TABLE_OF(uint32_t),
                          .events = sorter_new(sizeof(region_event), 16 * SORT_BATCH, in->to->out->hidden)};
    sorter_writer *adding = sorter_begin_writing(work.events, 0);
    progress_phase(0, first_share);
    do
        add_event(&work, adding, &in->event);
    while (heph_next_event(in));
    sorter_end_writing(adding);
    work.damage = in->to->lacks;
    progress_phase(first_share, 1);
    target_read_parts(in->to, sorter_error(work.events) ? 0 : work.streams.count, read_rank, &work);
    end_sorting(in->to, work.events);
    free(work.streams.items);
    words_free(&work.names);
    table_free(&work.ranks);
    table_free(&work.threads);
    table_free(&work.name_numbers);
}
