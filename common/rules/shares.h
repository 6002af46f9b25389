/* What one member of a collective owes each peer by MPI's definition, whatever algorithm the library uses. */
#ifndef DUMPI_RULES_SHARES_H
#define DUMPI_RULES_SHARES_H

#include "rules/sizes.h"

/* The shares of a collective or an epoch in one direction. */
typedef struct share_list {
    uint32_t first, count; /* the peers, if they are not listed */
    uint32_t skipped;      /* 1 + a peer that is left out of them, or 0 */
    int64_t unit;          /* bytes, for each peer or for each of its `counts` */
    const int64_t *counts;
    const int32_t *peers;
    bool owns_counts, owns_peers; /* else they lie in the call, or in the rank's topology */
    bool lists_worlds;            /* `peers` are world ranks */
    bool hides_peers;
} share_list;

static inline int32_t share_peer(const share_list *shares, size_t index) {
    if (shares->peers)
        return shares->peers[index];
    size_t peer = shares->first + index;
    return (int32_t)(peer + (shares->skipped && peer + 1 >= shares->skipped));
}

static inline int64_t share_bytes(const share_list *shares, size_t index) {
    return shares->counts ? shares->counts[index] * shares->unit : shares->unit;
}

/* A call of a collective, and what its rank knows. */
typedef struct collective_view {
    const dumpi_call *call;
    const call_meaning *meaning;
    int64_t (*size_of_type)(void *context, int64_t type);
    int64_t *(*room_for_sizes)(void *context,
                               size_t count); /* for a list that `owns_counts`; may give NULL */
    void *context;
    uint32_t own, size, remote_size; /* `size` is 0 if the communicator is unknown */
    int32_t root;                    /* a rank, or DUMPI_RANK_* */
    const int32_t *neighbours[2];    /* by direction; NULL if they are unknown */
    uint32_t degrees[2];
    bool is_unordered; /* the order of the neighbours is unknown */
    bool is_classic;   /* sst-dumpi has recorded the call */
} collective_view;

typedef struct collective_sizes {
    int64_t bytes[2]; /* in the buffers, by direction */
    bool is_unsized;
    bool is_dense;   /* it needs something of every member */
    bool is_inexact; /* the shares are not known one by one */
} collective_sizes;

/* Fills the two zeroed lists, by direction, if the communicator is known. */
collective_sizes shares_find(const collective_view *seen, share_list *lists);

#endif
