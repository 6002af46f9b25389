/* A Heph trace of another program: a rank for each stream, a thread for each substream and a region for each
 * event. Heph writes an event when it ends, so the edges have to be sorted. */
#include "convert/sorter.h"
#include "frame/units.h"
#include "import/heph_reader.h"
#include <inttypes.h>
#include <stdlib.h>

enum { SORT_BATCH = 1 << 18 };

typedef struct region_edge {
    uint64_t key; /* what the sorter sorts by */
    uint64_t ns;
    size_t offset; /* of the event's packet */
    uint32_t rank, thread;
    uint64_t begins;
} region_edge;

typedef struct heph_stream {
    uint32_t id, next_counter, threads;
    uint64_t lost, gaps;
    size_t first_gap; /* an offset */
} heph_stream;

typedef struct region_import {
    heph_reader *in;
    ARRAY_OF(heph_stream) streams; /* by rank: in the order in which they appear */
    table ranks, threads;          /* their numbers, plus 1 */
    sorter *edges;
} region_import;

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

/* Of the edges at one time, ends come first, inner before outer; then beginnings, outer before inner; then
 * the events that take no time. A later packet is the outer one, so its offset breaks the ties. */
static void add_event(region_import *work, const heph_event *event) {
    uint32_t rank = count_event(work, event),
             *thread = table_at(&work->threads, TABLE_KEY(rank, (int64_t)event->substream));
    if (!*thread)
        *thread = ++work->streams.items[rank].threads;
    size_t offset = work->in->offset;
    if (event->end_ns < event->start_ns || event->end_ns >= TARGET_LATEST_NS) {
        target_damage(work->in->to, "offset %zu: the event has impossible times", offset);
        return;
    }
    const uint64_t middle = UINT64_C(1) << 61;
    bool is_instant = event->start_ns == event->end_ns;
    uint64_t begin_key = is_instant ? 2 * middle + 2 * offset : 2 * middle - 1 - offset;
    sorter_add(work->edges, &(region_edge){begin_key, event->start_ns, offset, rank, *thread - 1, true});
    sorter_add(work->edges, &(region_edge){is_instant ? begin_key + 1 : offset, event->end_ns, offset, rank,
                                           *thread - 1, false});
}

static sorter *new_sorter(const region_import *work) {
    return sorter_new(sizeof(region_edge), SORT_BATCH, work->in->to->out->hidden);
}

static void free_sorter(region_import *work) {
    int error = sorter_error(work->edges);
    if (error)
        target_fail(work->in->to, "cannot sort its events: %s", strerror(error));
    sorter_free(work->edges);
}

/* Sorting is stable, so the last key counts most. */
static void sort_again(region_import *work, bool by_rank) {
    sorter *sorted = new_sorter(work);
    for (const region_edge *next; (next = sorter_next(work->edges));) {
        region_edge edge = *next;
        edge.key = by_rank ? edge.rank : edge.ns;
        sorter_add(sorted, &edge);
    }
    free_sorter(work);
    work->edges = sorted;
}

static void put_edge(heph_reader *in, table *names, const region_edge *edge) {
    in->next_offset = edge->offset;
    if (!heph_next_event(in))
        return;
    uint64_t *key = table_at(names, table_key_of_text(in->description));
    if (!*key) {
        *key = names->count;
        target_fact(in->to, (fact){.type = FACT_NAME, .key = *key, .name = in->description});
    }
    target_region(in->to, edge->begins, *key, edge->thread, (int64_t)edge->ns);
}

static void begin_rank(const region_import *work, uint32_t rank, int64_t first_ns) {
    target *to = work->in->to;
    const heph_stream *stream = &work->streams.items[rank];
    int64_t epoch_ns = work->in->epoch_ns;
    target_begin_rank(to,
                      &(prologue){.rank = rank,
                                  .size = (uint32_t)work->streams.count,
                                  .start_time = epoch_ns / NS_PER_SECOND,
                                  .host = "",
                                  .user = ""},
                      first_ns);
    to->lacks = LACKS_ARGUMENTS | (stream->gaps ? LACKS_EVENTS : 0);
    target_property(to, "import.stream", "%u", stream->id);
    target_property(to, "clock.epoch", "%" PRId64, epoch_ns);
    if (stream->gaps)
        target_note(to, "stream %u: the counters show %s lost event%s, first before offset %zu", stream->id,
                    units_count(stream->lost).text, units_plural(stream->lost), stream->first_gap);
}

void heph_import_regions(heph_reader *in) {
    region_import work = {.in = in, .ranks = TABLE_OF(uint32_t), .threads = TABLE_OF(uint32_t)};
    work.edges = new_sorter(&work);
    do
        add_event(&work, &in->event);
    while (heph_next_event(in));
    uint32_t damage = in->to->lacks;
    sort_again(&work, false);
    sort_again(&work, true);
    const region_edge *edge = sorter_next(work.edges);
    for (uint32_t rank = 0; rank < work.streams.count && !in->to->failed; rank++) {
        table names = TABLE_OF(uint64_t);
        begin_rank(&work, rank, edge ? (int64_t)edge->ns : 0);
        in->to->lacks |= damage;
        for (; edge && edge->rank == rank; edge = sorter_next(work.edges))
            put_edge(in, &names, edge);
        target_end_rank(in->to, "exit");
        table_free(&names);
    }
    free_sorter(&work);
    free(work.streams.items);
    table_free(&work.ranks);
    table_free(&work.threads);
}
