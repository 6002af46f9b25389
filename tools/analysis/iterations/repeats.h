/* How often, and when, one thread enters each place of its program. The places form a tree: the frames at
 * which paths branch, and the calls. A frame is entered when a call lies within it and the one before did
 * not. Calls with no path hang from the root, by site and function. Copies that a compiler has made of one
 * line are one place, if the program has its lines. */
#ifndef DUMPI_ANALYSIS_ITERATIONS_REPEATS_H
#define DUMPI_ANALYSIS_ITERATIONS_REPEATS_H

#include "analysis/iterations/laps.h"
#include "lib/table.h"

typedef struct repeat_node {
    uint32_t parent, depth; /* a node comes after its parent */
    /* Of a call: */
    uint32_t last_from, last_shared; /* the call that came before it, and their innermost common node */
    uint32_t again;                  /* a child that counts it also when it follows itself, or 0 */
    uint32_t path;
    int64_t end_ns, gap_after_ns; /* of the last time */
    laps arrivals;
    uint64_t site;
    const dumpi_signature *signature;
} repeat_node;

typedef struct repeats {
    ARRAY_OF(repeat_node) nodes; /* the root is the first */
    uint32_t *of_path;           /* the node, by number */
    uint32_t path_count;
    uint32_t current; /* the node of the last call */
    table others;     /* the nodes of calls with no path, and of further functions that a path leads to */
    lap_clock clock;
} repeats;

void repeats_begin(repeats *all, const dumpi_trace *trace);
/* `gap_ns` lies before the call, and `work_ns` is the part of it that is the program's own doing. */
void repeats_add(repeats *all, const dumpi_call *call, int64_t gap_ns, int64_t work_ns);
void repeats_free(repeats *all);

/* Whether `inner` lies below `outer`. */
bool repeats_holds(const repeats *all, const repeat_node *outer, const repeat_node *inner);

#endif
