#include "analysis/report/heat_map.h"

#include "analysis/report/figures.h"
#include <stdlib.h>

enum { LONGEST_SIDE = 256, MOST_CELLS = 128 * 128, HEAVIEST_PAIRS = 5 };

typedef struct grid {
    uint64_t block, side; /* ranks in a cell, and cells in a row */
    traffic_sums *cells;
    size_t filled;
} grid;

static grid make_grid(const traffic *found, uint64_t block) {
    grid made = {.block = block, .side = (found->size + block - 1) / block};
    made.cells = memory_zeroed(made.side * made.side + 1, sizeof *made.cells);
    for (size_t i = 0; i < found->edges.count; i++) {
        const traffic_edge *edge = &found->edges.items[i];
        if (edge->from >= found->size || edge->to >= found->size)
            continue;
        traffic_sums *cell = &made.cells[edge->from / block * made.side + edge->to / block];
        made.filled += !cell->messages;
        traffic_add(cell, edge->sums);
    }
    return made;
}

/* Blocks are powers of two, as the ranks of a node mostly are. */
static grid finest_grid(const traffic *found) {
    uint64_t block = 1;
    while (block * LONGEST_SIDE < found->size)
        block *= 2;
    grid made = make_grid(found, block);
    if (made.filled <= MOST_CELLS)
        return made;
    free(made.cells);
    return make_grid(found, 2 * block);
}

static void write_cells(json *to, const traffic *found) {
    grid map = finest_grid(found);
    json_unsigned(to, "block", map.block);
    json_unsigned(to, "side", map.side);
    json_open(to, "cells", '[');
    for (size_t i = 0; i < map.side * map.side; i++) {
        if (!map.cells[i].messages)
            continue;
        json_unsigned(to, NULL, i);
        json_unsigned(to, NULL, map.cells[i].messages);
        json_signed(to, NULL, map.cells[i].bytes);
    }
    json_close(to, ']');
    free(map.cells);
}

static void write_sums(json *to, traffic_sums sums) {
    json_unsigned(to, "messages", sums.messages);
    json_signed(to, "bytes", sums.bytes);
}

static bool has_more_messages(traffic_sums left, traffic_sums right) {
    return left.messages > right.messages;
}

static void write_heaviest(json *to, const char *key, const traffic *found,
                           bool (*outweighs)(traffic_sums, traffic_sums)) {
    traffic_edge heaviest[HEAVIEST_PAIRS + 1];
    size_t count = traffic_heaviest(found, outweighs, heaviest, HEAVIEST_PAIRS);
    json_open(to, key, '[');
    for (size_t i = 0; i < count; i++) {
        json_open(to, NULL, '{');
        json_unsigned(to, "from", heaviest[i].from);
        json_unsigned(to, "to", heaviest[i].to);
        write_sums(to, heaviest[i].sums);
        json_close(to, '}');
    }
    json_close(to, ']');
}

void heat_map_json(json *to, const char *name, const traffic *found) {
    json_open(to, NULL, '{');
    json_text(to, "name", name);
    figures_findings(to, &found->findings, &found->caveats);
    json_unsigned(to, "size", found->size);
    json_unsigned(to, "pairs", found->edges.count);
    write_sums(to, found->all);
    json_open(to, "reaches", '[');
    for (traffic_reach reach = 0; reach < TRAFFIC_REACHES; reach++) {
        if (!found->by_reach[reach].messages)
            continue;
        json_open(to, NULL, '{');
        json_text(to, "name", traffic_reach_text(reach));
        write_sums(to, found->by_reach[reach]);
        json_close(to, '}');
    }
    json_close(to, ']');
    write_heaviest(to, "heaviest", found, traffic_has_more_bytes);
    write_heaviest(to, "busiest", found, has_more_messages);
    write_cells(to, found);
    json_close(to, '}');
}
