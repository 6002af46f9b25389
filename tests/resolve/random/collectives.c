#include "program.h"

enum { ROOM = 4 * MOST_RANKS * MOST_INTS };

static int out[ROOM], in[ROOM];

#if MPI_VERSION >= 4
#define FORMS 3
#define MAKE_PERSISTENT(name, ...) MPI_##name##_init(__VA_ARGS__, MPI_INFO_NULL, &request)
#else
#define FORMS 2
#define MAKE_PERSISTENT(name, ...) (void)0
#endif

/* Calls a collective in a random one of its forms. */
#define COLLECTIVE(on, name, nonblocking, sent, received, ...)                                               \
    do {                                                                                                     \
        MPI_Request request = MPI_REQUEST_NULL;                                                              \
        int form = choose_form(on, #name, #nonblocking, sent, received);                                     \
        if (form == 0)                                                                                       \
            MPI_##name(__VA_ARGS__);                                                                         \
        if (form == 1)                                                                                       \
            MPI_##nonblocking(__VA_ARGS__, &request);                                                        \
        if (form == 2)                                                                                       \
            MAKE_PERSISTENT(name, __VA_ARGS__);                                                              \
        finish(on, form, &request);                                                                          \
    } while (0)

static int choose_form(const team *on, const char *name, const char *nonblocking, int sent, int received) {
    int form = is_classic ? 0 : draw(FORMS - (on->is_inter && FORMS > 2));
    char persistent[64];
    snprintf(persistent, sizeof persistent, "%s_init", name);
    if (form == 2)
        tell_collective(on, persistent, 0, 0);
    for (int i = 0; i < (form == 2 ? 2 : 1); i++)
        tell_collective(on, form == 2 ? persistent : form ? nonblocking : name, sent, received);
    return form;
}

/* A nonblocking one is overtaken by a barrier. */
static void finish(const team *on, int form, MPI_Request *request) {
    if (form == 1) {
        tell_collective(on, "Barrier", 0, 0);
        MPI_Barrier(on->comm);
        MPI_Wait(request, MPI_STATUS_IGNORE);
    }
    for (int i = 0; form == 2 && i < 2; i++) {
        MPI_Start(request);
        MPI_Wait(request, MPI_STATUS_IGNORE);
    }
    if (form == 2)
        MPI_Request_free(request);
}

typedef struct vector {
    int counts[2 * MOST_RANKS], places[2 * MOST_RANKS], total;
} vector;

/* What one world rank sends another. */
static int amount(int salt, int from, int to) {
    return 1 + (salt + 3 * from + 5 * to) % 7;
}

/* With a `fixed` end of -1, the amounts depend only on the other. */
static vector amounts(int salt, int fixed, const int *worlds, int count, bool outward) {
    vector all = {.total = 0};
    for (int i = 0; i < count; i++) {
        all.counts[i] = worlds[i] < 0 ? 0
                        : fixed < 0   ? amount(salt, worlds[i], 0)
                        : outward     ? amount(salt, fixed, worlds[i])
                                      : amount(salt, worlds[i], fixed);
        all.places[i] = all.total;
        all.total += all.counts[i];
    }
    return all;
}

static void rooted(const team *on, int kind, int n, int salt) {
    int pick = draw(1 << 20);
    bool is_here = draw(2) == on->is_first || !on->is_inter, is_root = is_here && pick % on->size == on->rank;
    int root = !on->is_inter || !is_here ? pick % on->peers : is_root ? MPI_ROOT : MPI_PROC_NULL;
    int leaf = root >= 0, all = is_root * on->peers * n, own = amount(salt, world_rank, 0);
    bool in_place = draw(2) && is_root && !on->is_inter;
    vector each = amounts(salt, -1, on->peer_worlds, on->peers, false);
    if (kind == 0)
        COLLECTIVE(on, Bcast, Ibcast, is_root * n, (leaf && !is_root) * n, in, n, MPI_INT, root, on->comm);
    else if (kind == 1)
        COLLECTIVE(on, Reduce, Ireduce, leaf * n, is_root * n, in_place ? MPI_IN_PLACE : out, in, n, MPI_INT,
                   MPI_MAX, root, on->comm);
    else if (kind == 2)
        COLLECTIVE(on, Gather, Igather, leaf * n, all, in_place ? MPI_IN_PLACE : out, in_place ? 0 : n,
                   MPI_INT, in, n, MPI_INT, root, on->comm);
    else if (kind == 3)
        COLLECTIVE(on, Scatter, Iscatter, all, leaf * n, out, n, MPI_INT, in_place ? MPI_IN_PLACE : in,
                   in_place ? 0 : n, MPI_INT, root, on->comm);
    else if (kind == 4)
        COLLECTIVE(on, Gatherv, Igatherv, leaf * own, is_root * each.total, out, own, MPI_INT, in,
                   each.counts, each.places, MPI_INT, root, on->comm);
    else
        COLLECTIVE(on, Scatterv, Iscatterv, is_root * each.total, leaf * own, out, each.counts, each.places,
                   MPI_INT, in, own, MPI_INT, root, on->comm);
}

static void among_all(const team *on, int kind, int n, int salt) {
    const void *source = draw(2) && !on->is_inter ? MPI_IN_PLACE : out;
    int own = amount(salt, world_rank, 0), all = on->peers * n;
    vector each = amounts(salt, -1, on->peer_worlds, on->peers, false),
           to = amounts(salt, world_rank, on->peer_worlds, on->peers, true),
           from = amounts(salt, world_rank, on->peer_worlds, on->peers, false);
    if (kind == 0)
        COLLECTIVE(on, Allreduce, Iallreduce, n, n, source, in, n, MPI_INT, MPI_MIN, on->comm);
    else if (kind == 1)
        COLLECTIVE(on, Allgather, Iallgather, n, all, source, source == out ? n : 0, MPI_INT, in, n, MPI_INT,
                   on->comm);
    else if (kind == 2)
        COLLECTIVE(on, Alltoall, Ialltoall, all, all, source, n, MPI_INT, in, n, MPI_INT, on->comm);
    else if (kind == 3)
        COLLECTIVE(on, Allgatherv, Iallgatherv, own, each.total, source, own, MPI_INT, in, each.counts,
                   each.places, MPI_INT, on->comm);
    else
        COLLECTIVE(on, Alltoallv, Ialltoallv, to.total, from.total, out, to.counts, to.places, MPI_INT, in,
                   from.counts, from.places, MPI_INT, on->comm);
}

static void within_one_group(const team *on, int kind, int n, int salt) {
    vector each = amounts(salt, -1, on->worlds, on->size, false);
    if (kind == 0)
        COLLECTIVE(on, Scan, Iscan, n, n, out, in, n, MPI_INT, MPI_MAX, on->comm);
    else if (kind == 1)
        COLLECTIVE(on, Exscan, Iexscan, n, on->rank ? n : 0, out, in, n, MPI_INT, MPI_MAX, on->comm);
    else if (kind == 2 || is_classic)
        COLLECTIVE(on, Reduce_scatter, Ireduce_scatter, each.total, each.counts[on->rank], out, in,
                   each.counts, MPI_INT, MPI_MAX, on->comm);
    else
        COLLECTIVE(on, Reduce_scatter_block, Ireduce_scatter_block, on->size * n, n, out, in, n, MPI_INT,
                   MPI_MAX, on->comm);
}

void step_collective(const team *on) {
    int n = 1 + draw(MOST_INTS), salt = draw(7), family = draw(on->is_inter ? 2 : 3);
    /* sst-dumpi loses the other counts on an intercommunicator. */
    bool is_limited = is_classic && on->is_inter;
    if (family == 0)
        rooted(on, draw(is_limited ? 2 : 6), n, salt);
    else if (family == 1)
        among_all(on, draw(is_limited ? 3 : 5), n, salt);
    else
        within_one_group(on, draw(4), n, salt);
}

/* As world ranks, with -1 at the edge of a grid. Returns false if there is no topology. */
static bool find_neighbours(const team *on, int lists[2][2 * MOST_RANKS], int degrees[2]) {
    int kind, weighted;
    MPI_Topo_test(on->comm, &kind);
    if (kind == MPI_CART) {
        MPI_Cartdim_get(on->comm, &degrees[0]);
        for (int i = 0; i < degrees[0]; i++)
            MPI_Cart_shift(on->comm, i, 1, &lists[0][2 * i], &lists[0][2 * i + 1]);
        degrees[0] *= 2;
    } else if (kind == MPI_GRAPH) {
        MPI_Graph_neighbors_count(on->comm, on->rank, &degrees[0]);
        MPI_Graph_neighbors(on->comm, on->rank, degrees[0], lists[0]);
    } else if (kind == MPI_DIST_GRAPH) {
        int weights[2][MOST_RANKS];
        MPI_Dist_graph_neighbors_count(on->comm, &degrees[1], &degrees[0], &weighted);
        MPI_Dist_graph_neighbors(on->comm, degrees[1], lists[1], weights[1], degrees[0], lists[0],
                                 weights[0]);
    } else {
        return false;
    }
    degrees[1] = kind == MPI_DIST_GRAPH ? degrees[1] : degrees[0];
    for (int way = 1; way >= 0; way--)
        for (int i = 0; i < degrees[way]; i++) {
            int rank = lists[kind == MPI_DIST_GRAPH ? way : 0][i];
            lists[way][i] = rank == MPI_PROC_NULL ? -1 : on->worlds[rank];
        }
    return true;
}

void step_neighbours(const team *on) {
    int lists[2][2 * MOST_RANKS] = {{0}}, degrees[2] = {0}, real[2] = {0};
    if (on->is_inter || !find_neighbours(on, lists, degrees))
        return;
    for (int way = 0; way < 2; way++)
        for (int i = 0; i < degrees[way]; i++)
            real[way] += lists[way][i] >= 0;
    int n = 1 + draw(MOST_INTS), salt = draw(7), kind = draw(3);
    vector to = amounts(salt, world_rank, lists[0], degrees[0], true),
           from = amounts(salt, world_rank, lists[1], degrees[1], false);
    if (kind == 0)
        COLLECTIVE(on, Neighbor_allgather, Ineighbor_allgather, n, real[1] * n, out, n, MPI_INT, in, n,
                   MPI_INT, on->comm);
    else if (kind == 1)
        COLLECTIVE(on, Neighbor_alltoall, Ineighbor_alltoall, real[0] * n, real[1] * n, out, n, MPI_INT, in,
                   n, MPI_INT, on->comm);
    else
        COLLECTIVE(on, Neighbor_alltoallv, Ineighbor_alltoallv, to.total, from.total, out, to.counts,
                   to.places, MPI_INT, in, from.counts, from.places, MPI_INT, on->comm);
}
