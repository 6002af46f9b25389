#include "program.h"

void release(MPI_Comm *comm) {
    if (*comm == MPI_COMM_NULL)
        return;
    team on = team_of(*comm);
    tell_collective(&on, "Comm_free", 0, 0);
    MPI_Comm_free(comm);
}

static MPI_Comm split(const team *from, int color, int key) {
    MPI_Comm made;
    tell_collective(from, "Comm_split", 0, 0);
    MPI_Comm_split(from->comm, color, key, &made);
    return made;
}

static MPI_Comm duplicate(const team *from) {
    MPI_Comm made;
    MPI_Request request;
    int kind = is_classic ? 0 : draw(from->is_inter ? 2 : 3);
    tell_collective(from, kind == 0 ? "Comm_dup" : kind == 1 ? "Comm_dup_with_info" : "Comm_idup", 0, 0);
    if (kind == 0) {
        MPI_Comm_dup(from->comm, &made);
    } else if (kind == 1) {
        MPI_Comm_dup_with_info(from->comm, MPI_INFO_NULL, &made);
    } else {
        MPI_Comm_idup(from->comm, &made, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    return made;
}

/* Never empty. */
static MPI_Group choose_group(const team *from) {
    MPI_Group all, one, other, result;
    int kind = draw(4), member = draw(1 << 20) % from->size;
    MPI_Comm_group(from->comm, &all);
    MPI_Group_incl(all, 1, &member, &one);
    if (kind == 0)
        MPI_Group_range_incl(all, 1, (int[][3]){{from->size - 1, 0, -2}}, &other);
    else if (kind == 1)
        MPI_Group_range_excl(all, 1, (int[][3]){{0, from->size - 1, 3}}, &other);
    else if (kind == 2)
        MPI_Group_excl(all, 1, (int[]){0}, &other);
    else
        MPI_Group_difference(all, one, &other);
    MPI_Group_union(one, other, &result);
    /* Open MPI 4.1 tells the remote group that the members have kept their order. */
    if (from->is_inter) {
        MPI_Group unordered = result;
        MPI_Group_intersection(all, unordered, &result);
        MPI_Group_free(&unordered);
    }
    MPI_Group_free(&all);
    MPI_Group_free(&one);
    if (other != MPI_GROUP_EMPTY)
        MPI_Group_free(&other);
    return result;
}

static MPI_Comm subset(const team *from) {
    MPI_Comm made = MPI_COMM_NULL;
    MPI_Group group = choose_group(from);
    int own, topology = MPI_UNDEFINED;
    MPI_Group_rank(group, &own);
    if (!from->is_inter)
        MPI_Topo_test(from->comm, &topology);
    /* Open MPI 4.1's MPI_Comm_create_group copies the parent's topology. */
    if (is_classic || from->is_inter || topology != MPI_UNDEFINED || draw(2)) {
        tell_collective(from, "Comm_create", 0, 0);
        MPI_Comm_create(from->comm, group, &made);
    } else if (own != MPI_UNDEFINED) {
        MPI_Comm_create_group(from->comm, group, draw(2), &made);
        team founders = team_of(made);
        tell_collective(&founders, "Comm_create_group", 0, 0);
    }
    MPI_Group_free(&group);
    return made;
}

static MPI_Comm bridge(const team *from) {
    int boundary = 1 + draw(from->size - 1), is_upper = from->rank >= boundary;
    MPI_Comm half = split(from, is_upper, -from->rank), made;
    team local = team_of(half);
    tell_collective(&local, "Intercomm_create", 0, 0);
    MPI_Intercomm_create(half, local.size - 1, from->comm, is_upper ? 0 : boundary, 50, &made);
    release(&half);
    return made;
}

static MPI_Comm grid(const team *from) {
    MPI_Comm made;
    int kind, dimensions = 0, extents[2] = {0}, periods[2] = {draw(2), draw(2)};
    MPI_Topo_test(from->comm, &kind);
    if (kind == MPI_CART)
        MPI_Cartdim_get(from->comm, &dimensions);
    if (dimensions == 2) {
        tell_collective(from, "Cart_sub", 0, 0);
        MPI_Cart_sub(from->comm, (int[]){periods[0], !periods[0]}, &made);
        return made;
    }
    MPI_Dims_create(from->size > 4 ? from->size - draw(2) : from->size, 2, extents);
    /* The MPIs disagree about the order of messages in a ring of one or two. */
    for (int i = 0; i < 2; i++)
        periods[i] &= extents[i] > 2;
    tell_collective(from, "Cart_create", 0, 0);
    MPI_Cart_create(from->comm, 2, extents, periods, draw(2), &made);
    return made;
}

static MPI_Comm graph(const team *from) {
    MPI_Comm made;
    int n = from->size, kind = draw(3), next = (from->rank + 1) % n, previous = (from->rank + n - 1) % n;
    tell_collective(from,
                    kind == 0   ? "Graph_create"
                    : kind == 1 ? "Dist_graph_create_adjacent"
                                : "Dist_graph_create",
                    0, 0);
    if (kind == 0) { /* a star */
        int index[MOST_RANKS], edges[2 * MOST_RANKS] = {0};
        for (int i = 0; i < n; i++) {
            index[i] = n - 1 + i;
            edges[i] = i + 1 < n ? i + 1 : 0;
        }
        MPI_Graph_create(from->comm, n, index, edges, 0, &made);
    } else if (kind == 1) {
        MPI_Dist_graph_create_adjacent(from->comm, 1, &previous, (int[]){1}, 1, &next, (int[]){1},
                                       MPI_INFO_NULL, 0, &made);
    } else {
        MPI_Dist_graph_create(from->comm, 1, &next, (int[]){1}, &previous, (int[]){1}, MPI_INFO_NULL, 0,
                              &made);
    }
    return made;
}

MPI_Comm step_construct(const team *from) {
    MPI_Comm made;
    int kind = draw(from->is_inter ? 4 : is_classic ? 6 : 8);
    if (kind == 0)
        return duplicate(from);
    if (kind == 1)
        return split(from, from->is_inter ? 0 : draw_own(8) ? draw_own(2) : MPI_UNDEFINED, draw_own(3));
    if (kind == 2)
        return subset(from);
    if (from->is_inter) {
        tell_collective(from, "Intercomm_merge", 0, 0);
        MPI_Intercomm_merge(from->comm, draw(2) == from->is_first, &made);
        return made;
    }
    if (kind < 5 && from->size > 1)
        return bridge(from);
    if (kind < 6)
        return grid(from);
    if (draw(4))
        return graph(from);
    tell_collective(from, "Comm_split_type", 0, 0);
    MPI_Comm_split_type(from->comm, MPI_COMM_TYPE_SHARED, draw_own(3), MPI_INFO_NULL, &made);
    return made;
}
