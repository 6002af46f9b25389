/* Who talks to whom: messages and bytes between world ranks, and how far they go. */
#ifndef DUMPI_ANALYSIS_MATRIX_TRAFFIC_H
#define DUMPI_ANALYSIS_MATRIX_TRAFFIC_H

#include "analysis/caveats.h"
#include "analysis/matrix/location.h"
#include "analysis/print.h"
#include "lib/measure.h"

typedef enum traffic_kind {
    TRAFFIC_POINT_TO_POINT,
    TRAFFIC_COLLECTIVE, /* by MPI's definition of each, whatever algorithm the library uses */
    TRAFFIC_ONE_SIDED,  /* in the direction in which the data move */
    TRAFFIC_KINDS
} traffic_kind;

typedef enum traffic_reach {
    TRAFFIC_SELF,     /* from a rank to itself */
    TRAFFIC_NUMA,     /* both are bound to the same NUMA node */
    TRAFFIC_HOST,     /* on one host, but not known to share a NUMA node */
    TRAFFIC_NETWORK,  /* between hosts */
    TRAFFIC_UNPLACED, /* the host of one end is unknown */
    TRAFFIC_REACHES
} traffic_reach;

typedef struct traffic_sums {
    uint64_t messages;
    int64_t bytes;
} traffic_sums;

static inline void traffic_add(traffic_sums *sums, traffic_sums more) {
    sums->messages += more.messages;
    add_to(&sums->bytes, more.bytes);
}

typedef struct traffic_edge {
    uint32_t from, to;
    traffic_sums sums;
} traffic_edge;

typedef ARRAY_OF(traffic_edge) traffic_edges;

typedef struct traffic {
    uint32_t size;       /* of the job */
    traffic_edges edges; /* only pairs with messages, by rising `from`, then `to` */
    traffic_sums all;    /* of the edges */
    traffic_sums by_kind[TRAFFIC_KINDS], by_reach[TRAFFIC_REACHES];
    traffic_sums unknown_peer;            /* in no edge: the peer is unknown or outside the job */
    uint64_t unsized;                     /* messages whose bytes are unknown, and count as 0 */
    uint64_t opaque;                      /* calls that moved data, but say neither how much nor where to */
    unsigned kinds;                       /* a bit for each that is counted */
    traffic_sums left_out[TRAFFIC_KINDS]; /* operations of the others, with what their buffers hold */
    traffic_sums files;                   /* reads and writes, which go to no rank */
    locations locations;

    words findings; /* sentences, the most important first; never empty */
    caveats caveats;

} traffic;

/* As profile_compute(). `kinds` has a bit for each traffic_kind that is to be counted. */
void traffic_compute(traffic *result, run_input *in, unsigned kinds);
void traffic_print(output *out, const traffic *result, print_style style);
void traffic_free(traffic *result);

/* Copies up to `most` edges to `best`, the heaviest first, and returns how many. Ties keep their order.
 * `best` needs room for one more. */
size_t traffic_heaviest(const traffic *result, bool (*outweighs)(traffic_sums left, traffic_sums right),
                        traffic_edge *best, size_t most);

static inline bool traffic_has_more_bytes(traffic_sums left, traffic_sums right) {
    return left.bytes > right.bytes;
}

traffic_reach traffic_reach_of(const traffic *result, uint32_t from, uint32_t to);
/* "within a NUMA node" and so on. */
const char *traffic_reach_text(traffic_reach reach);
/* "point-to-point", "collective" or "one-sided". */
const char *traffic_kind_text(traffic_kind kind);

/* The last steps of traffic_compute(). */
void traffic_add_findings(traffic *result, const run_input *in);
void traffic_add_caveats(traffic *result, const run_input *in);

#endif
