#include "analysis/matrix/traffic.h"

#include "analysis/matrix/traffic_rank.h"
#include "analysis/matrix/traffic_words.h"
#include "pass/loop.h"
#include <stdlib.h>

/* ---- Merging ---- */

static void append_edges(traffic_edges *edges, const traffic_edges *more) {
    for (size_t i = 0; i < more->count; i++)
        *ARRAY_ADD(*edges) = more->items[i];
}

/* Adds a part of higher ranks. */
static void traffic_merge(traffic *part, const traffic *higher) {
    append_edges(&part->edges, &higher->edges);
    append_edges(&part->fetched, &higher->fetched);
    for (size_t i = 0; i < higher->places.count; i++)
        *ARRAY_ADD(part->places) = higher->places.items[i];
    for (traffic_kind kind = 0; kind < TRAFFIC_KINDS; kind++) {
        traffic_add(&part->by_kind[kind], higher->by_kind[kind]);
        traffic_add(&part->left_out[kind], higher->left_out[kind]);
    }
    traffic_add(&part->files, higher->files);
    traffic_add(&part->stray, higher->stray);
    part->unsized += higher->unsized;
    part->opaque += higher->opaque;
}

/* ---- Reading ---- */

typedef struct counting {
    bool kinds[TRAFFIC_KINDS];
    traffic *whole;
} counting;

/* It has no findings or caveats yet. */
static void serialise_part(serialiser *data, void *result) {
    traffic *part = result;
    SERIALISE(data, *part);
    SERIALISE_ARRAY(data, part->edges);
    SERIALISE_ARRAY(data, part->fetched);
    SERIALISE_ARRAY(data, part->places);
}

/* A rank that is not selected may still be where a message goes. */
static void find_location(traffic *part, const dumpi_run *run, uint32_t rank) {
    dumpi_trace *trace;
    if (dumpi_run_open_rank(run, rank, DUMPI_VIEW_LOCAL, &trace, NULL) != DUMPI_OK)
        return;
    *ARRAY_ADD(part->places) = location_of(rank, trace);
    dumpi_trace_close(trace);
}

static void read_file(void *context, loop_piece *piece) {
    uint32_t rank = dumpi_run_file_at(piece->in->run, piece->index)->rank;
    reader from;
    if (!selection_has_rank(&piece->in->choice, rank)) {
        find_location(piece->result, piece->in->run, rank);
    } else if (reader_open_events(&from, piece, rank, 0, 0)) {
        traffic_read_rank(piece->result, &from, piece->in, ((const counting *)context)->kinds);
        reader_close(&from);
    }
}

static void gather_file(void *context, loop_piece *piece) {
    traffic_merge(((counting *)context)->whole, piece->result);
}

static void free_part(void *part) {
    traffic_free(part);
}

static void choose_kinds(traffic *result, const traffic_request *request) {
    memcpy(result->kinds, request->kinds, sizeof result->kinds);
    result->kinds[TRAFFIC_POINT_TO_POINT] |=
        !result->kinds[TRAFFIC_COLLECTIVE] && !result->kinds[TRAFFIC_ONE_SIDED];
}

static void traffic_read(traffic *part, run_input *in, const traffic_request *request) {
    *part = (traffic){0};
    choose_kinds(part, request);
    static const loop reading = {sizeof(traffic), read_file,        gather_file,
                                 free_part,       sizeof(counting), .serialise_result = serialise_part};
    counting all = {.whole = part};
    memcpy(all.kinds, part->kinds, sizeof all.kinds);
    loop_run((loop_plan){&reading, in, in->about->file_count, .context = &all});
}

/* ---- Concluding ---- */

/* In place and from the back, since the edges of a dense matrix are most of the memory. */
static void fold_in_fetched(traffic *result) {
    traffic_edges *edges = &result->edges, *fetched = &result->fetched;
    ARRAY_SORT(*fetched, traffic_compare_edges);
    size_t own = edges->count, other = fetched->count, total = own + other, next = total;
    edges->items = memory_resize(edges->items, total, sizeof *edges->items);
    while (other) {
        int order = own ? traffic_compare_edges(&edges->items[own - 1], &fetched->items[other - 1]) : -1;
        traffic_edge edge = order >= 0 ? edges->items[--own] : fetched->items[--other];
        if (!order)
            traffic_add(&edge.sums, fetched->items[--other].sums);
        edges->items[--next] = edge;
    }
    memmove(edges->items + own, edges->items + next, (total - next) * sizeof *edges->items);
    edges->count = edges->capacity = own + total - next;
    free(fetched->items);
    *fetched = (traffic_edges){0};
}

traffic_reach traffic_reach_of(const traffic *result, uint32_t from, uint32_t to) {
    if (from == to)
        return TRAFFIC_SELF;
    const location *one = locations_find(&result->places, from), *other = locations_find(&result->places, to);
    if (!one || !other || !one->has_host || !other->has_host)
        return TRAFFIC_UNPLACED;
    if (!locations_share_host(one, other))
        return TRAFFIC_NETWORK;
    return one->numa >= 0 && one->numa == other->numa ? TRAFFIC_NUMA : TRAFFIC_HOST;
}

static void traffic_conclude(traffic *result, const run_input *in) {
    result->size = in->about->size;
    if (result->fetched.count)
        fold_in_fetched(result);
    for (size_t i = 0; i < result->edges.count; i++) {
        const traffic_edge *edge = &result->edges.items[i];
        traffic_add(&result->all, edge->sums);
        traffic_add(&result->by_reach[traffic_reach_of(result, edge->from, edge->to)], edge->sums);
    }
    traffic_add_findings(result, in);
    traffic_add_caveats(result, in);
}

void traffic_compute(traffic *result, run_input *in, const traffic_request *request) {
    traffic_read(result, in, request);
    traffic_conclude(result, in);
}

void traffic_free(traffic *result) {
    free(result->edges.items);
    free(result->fetched.items);
    free(result->places.items);
    words_free(&result->findings);
    caveats_free(&result->limits);
    *result = (traffic){0};
}
