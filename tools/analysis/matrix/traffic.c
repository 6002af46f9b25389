#include "analysis/matrix/traffic.h"

#include "analysis/matrix/traffic_rank.h"
#include "pass/loop.h"
#include <stdlib.h>

typedef struct counting {
    unsigned kinds;
    traffic *whole;
} counting;

/* It has no findings or caveats yet. */
static void serialise_part(serialiser *data, void *result) {
    traffic *part = result;
    SERIALISE(data, *part);
    SERIALISE_ARRAY(data, part->edges);
    SERIALISE_ARRAY(data, part->locations);
}

/* A rank that is not selected may still be where a message goes. */
static void find_location(traffic *part, const dumpi_run *run, uint32_t rank) {
    dumpi_trace *trace;
    if (dumpi_run_open_rank(run, rank, DUMPI_VIEW_LOCAL, &trace, NULL) != DUMPI_OK)
        return;
    *ARRAY_ADD(part->locations) = location_of(rank, trace);
    dumpi_trace_close(trace);
}

static void read_file(void *context, loop_piece *piece) {
    uint32_t rank = dumpi_run_file_at(piece->in->run, piece->index)->rank;
    traffic *part = piece->result;
    part->kinds = ((const counting *)context)->kinds;
    reader from;
    if (!selection_has_rank(&piece->in->choice, rank)) {
        find_location(part, piece->in->run, rank);
    } else if (reader_open_events(&from, piece, rank, 0, 0)) {
        traffic_read_rank(part, &from);
        reader_close(&from);
    }
}

static void gather_file(void *context, loop_piece *piece) {
    traffic *whole = ((counting *)context)->whole;
    const traffic *part = piece->result;
    for (size_t i = 0; i < part->edges.count; i++)
        *ARRAY_ADD(whole->edges) = part->edges.items[i];
    for (size_t i = 0; i < part->locations.count; i++)
        *ARRAY_ADD(whole->locations) = part->locations.items[i];
    for (traffic_kind kind = 0; kind < TRAFFIC_KINDS; kind++) {
        traffic_add(&whole->by_kind[kind], part->by_kind[kind]);
        traffic_add(&whole->left_out[kind], part->left_out[kind]);
    }
    traffic_add(&whole->files, part->files);
    traffic_add(&whole->unknown_peer, part->unknown_peer);
    whole->unsized += part->unsized;
    whole->opaque += part->opaque;
}

static void free_part(void *part) {
    traffic_free(part);
}

/* With one-sided transfers, both ends of an edge may have counted a part of it. */
static void combine_edges(traffic_edges *edges) {
    ARRAY_SORT(*edges, traffic_compare_edges);
    size_t count = 0;
    for (size_t i = 0; i < edges->count; i++) {
        if (count && traffic_compare_edges(&edges->items[count - 1], &edges->items[i]) == 0)
            traffic_add(&edges->items[count - 1].sums, edges->items[i].sums);
        else
            edges->items[count++] = edges->items[i];
    }
    edges->count = count;
}

size_t traffic_heaviest(const traffic *result, bool (*outweighs)(traffic_sums left, traffic_sums right),
                        traffic_edge *best, size_t most) {
    size_t count = 0;
    for (size_t i = 0; i < result->edges.count; i++) {
        size_t place = count;
        for (; place && outweighs(result->edges.items[i].sums, best[place - 1].sums); place--)
            best[place] = best[place - 1];
        best[place] = result->edges.items[i];
        count += count < most;
    }
    return count;
}

traffic_reach traffic_reach_of(const traffic *result, uint32_t from, uint32_t to) {
    if (from == to)
        return TRAFFIC_SELF;
    const location *one = locations_find(&result->locations, from),
                   *other = locations_find(&result->locations, to);
    if (!one || !other || !one->has_host || !other->has_host)
        return TRAFFIC_UNPLACED;
    if (memcmp(&one->host, &other->host, sizeof one->host) != 0)
        return TRAFFIC_NETWORK;
    return one->numa >= 0 && one->numa == other->numa ? TRAFFIC_NUMA : TRAFFIC_HOST;
}

void traffic_compute(traffic *result, run_input *in, unsigned kinds) {
    static const loop reading = {sizeof(traffic), read_file,        gather_file,
                                 free_part,       sizeof(counting), .serialise_result = serialise_part};
    *result = (traffic){.size = in->about->size, .kinds = kinds};
    loop_run((loop_plan){&reading, in, in->about->file_count, .context = &(counting){kinds, result}});
    if (result->by_kind[TRAFFIC_ONE_SIDED].messages)
        combine_edges(&result->edges);
    for (size_t i = 0; i < result->edges.count; i++) {
        const traffic_edge *edge = &result->edges.items[i];
        traffic_add(&result->all, edge->sums);
        traffic_add(&result->by_reach[traffic_reach_of(result, edge->from, edge->to)], edge->sums);
    }
    traffic_add_findings(result, in);
    traffic_add_caveats(result, in);
}

void traffic_free(traffic *result) {
    free(result->edges.items);
    free(result->locations.items);
    words_free(&result->findings);
    caveats_free(&result->caveats);
    *result = (traffic){0};
}
