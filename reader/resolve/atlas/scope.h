/* The inside of a dumpi_scope. */
#ifndef DUMPI_RESOLVE_SCOPE_H
#define DUMPI_RESOLVE_SCOPE_H

#include "resolve/base/pool.h"
#include <dumpi/resolve.h>

/* A member whose own trace says that it is one. */
typedef struct scope_member {
    uint32_t side : 1, rank : 31;
    int32_t world;
} scope_member;

/* Of a topology that MPI_Dist_graph_create made, in the communicator's ranks. */
typedef struct graph_edge {
    int32_t from, to;
} graph_edge;

typedef struct scope_data {
    dumpi_scope shown;
    uint32_t serial; /* unique among all kinds */
    uint32_t doubts; /* why members are missing */
    bool is_world, is_numbered, is_misranked;
    bool has_externals;
    bool is_copy;       /* it has its parent's members */
    int32_t leaders[2]; /* the world rank of each side's rank 0, or DUMPI_RANK_* */
    int32_t namer;      /* the rank that gave the name */
    struct scope_data *parent;
    /* Where members are looked up: itself or, for a copy that lacks members, an ancestor. */
    const struct scope_data *members_from;
    ARRAY_OF(scope_member) members; /* by side and rank once the atlas is open; the world has none */
    ARRAY_OF(graph_edge) edges[2];  /* by `from`, and by `to` */
    size_t edge_givers;
    /* Of one that has repeats, or is one of them with other members: */
    struct repeat_family *family;
} scope_data;

static inline const scope_data *scope_data_of(const dumpi_scope *shown) {
    return (const scope_data *)shown;
}

static inline size_t scope_total(const scope_data *scope) {
    return (size_t)scope->shown.sizes[0] + scope->shown.sizes[1];
}

/* The side that the peers of a member of `side` are on. */
static inline unsigned scope_peer_side(const dumpi_scope *scope, unsigned side) {
    return scope->sizes[1] ? !side : 0;
}

int32_t scope_search_member(const scope_data *scope, unsigned side, uint32_t rank);

/* The world rank of a listed member, for a `rank` in range; else DUMPI_RANK_UNKNOWN. */
static inline int32_t scope_listed_member(const scope_data *scope, unsigned side, uint32_t rank) {
    if (scope->is_world)
        return (int32_t)rank;
    if (scope->members.count == scope_total(scope))
        return scope->members.items[(side ? scope->shown.sizes[0] : 0) + rank].world;
    return scope_search_member(scope, side, rank);
}

/* Ignores a member that is out of range. */
void scope_add_member(memory_pool *memory, scope_data *scope, unsigned side, int64_t rank, int32_t world);
void scope_sort_members(scope_data *scope);
/* If members disagree on the name, that of the lowest rank is kept. */
void scope_rename(memory_pool *memory, scope_data *scope, int32_t world, const char *name);
/* Call it once all members are known, and for the parent first. `run_doubts` may explain missing members. */
void scope_conclude(memory_pool *memory, scope_data *scope, uint32_t run_doubts);

#endif
