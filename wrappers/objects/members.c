#include "objects/members.h"

#include "base/checksum.h"
#include "objects/world.h"
#include "recorder/total_table.h"
#include <pthread.h>
#include <stdlib.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static map lists;

static MPI_Group peer_group_of(const object *scope) {
    MPI_Group group = MPI_GROUP_NULL;
    uintptr_t handle = (uintptr_t)PEEK(scope->handle);
    if (scope->kind == DUMPI_KIND_WIN)
        PMPI_Win_get_group((MPI_Win)handle, &group);
    else if (scope->facts.comm.remote_size)
        PMPI_Comm_remote_group((MPI_Comm)handle, &group);
    else
        PMPI_Comm_group((MPI_Comm)handle, &group);
    return group;
}

/* Translating can take time in proportion to the product of the two sizes. */
static member_list *translate(MPI_Group group, MPI_Group world) {
    int size = 0, likeness = MPI_UNEQUAL;
    PMPI_Group_size(group, &size);
    PMPI_Group_compare(group, world, &likeness);
    size_t listed = likeness == MPI_IDENT ? 0 : (size_t)size;
    member_list *made = calloc(1, sizeof *made + listed * sizeof *made->worlds);
    if (!made)
        return NULL;
    made->count = (uint32_t)size;
    made->is_world = !listed;
    world_translate(group, 0, (int)listed, world, made->worlds);
    for (size_t i = 0; i < listed; i++)
        made->worlds[i] = made->worlds[i] == MPI_UNDEFINED ? PEER_UNKNOWN : made->worlds[i];
    return made;
}

/* As runs of evenly spaced ranks. They stay whatever becomes of the call. */
static void add_to_totals(recording *self, const member_list *list) {
    for (uint32_t first = 0, count; first < list->count; first += count) {
        int64_t world = member_at(list, first), stride = (int64_t)member_at(list, first + 1) - world;
        for (count = 1;
             first + count < list->count && member_at(list, first + count) == world + count * stride; count++)
            continue;
        total_key key = {TOTAL_MEMBERS, .index = list->number, .extra = (int32_t)first};
        total_table_at(self, key)->value = (total_value){
            .sums = {
                [MEMBERS_COUNT] = count, [MEMBERS_FIRST] = world, [MEMBERS_STRIDE] = count > 1 ? stride : 0}};
    }
}

void members_put_in_totals(recording *self, member_list *list) {
    if (atomic_load(&list->is_in_totals))
        return;
    pthread_mutex_lock(&lock);
    if (!atomic_load(&list->is_in_totals))
        add_to_totals(self, list);
    atomic_store(&list->is_in_totals, true);
    pthread_mutex_unlock(&lock);
}

/* Takes over `made`. */
static member_list *share(member_list *made) {
    uint64_t key = hash_pair(
        checksum_of(made->worlds, made->is_world ? 0 : made->count * sizeof *made->worlds), made->count);
    pthread_mutex_lock(&lock);
    member_list *known = map_get(&lists, key);
    made->number = (int32_t)lists.count;
    if (!known && map_put(&lists, key, made))
        known = made;
    pthread_mutex_unlock(&lock);
    if (known != made)
        free(made);
    return known;
}

member_list *members_of(object *scope) {
    member_list *known = atomic_load_explicit(&scope->peers, memory_order_acquire);
    MPI_Group world = known ? MPI_GROUP_NULL : world_group();
    if (world == MPI_GROUP_NULL)
        return known;
    MPI_Group group = peer_group_of(scope);
    member_list *made = group == MPI_GROUP_NULL ? NULL : translate(group, world);
    if (group != MPI_GROUP_NULL)
        PMPI_Group_free(&group);
    PMPI_Group_free(&world);
    known = made ? share(made) : NULL;
    atomic_store_explicit(&scope->peers, known, memory_order_release);
    return known;
}

static void ask_neighbours(MPI_Comm comm, const comm_facts *facts, int *outward, int *inward, int *weights) {
    int topology = MPI_DIST_GRAPH;
    if (facts->origin != DUMPI_CALL_Dist_graph_create &&
        facts->origin != DUMPI_CALL_Dist_graph_create_adjacent)
        PMPI_Topo_test(comm, &topology);
    if (topology == MPI_DIST_GRAPH) {
        PMPI_Dist_graph_neighbors(comm, facts->in_degree, inward, weights, facts->out_degree, outward,
                                  weights);
        return;
    }
    if (topology == MPI_GRAPH)
        PMPI_Graph_neighbors(comm, facts->rank, facts->out_degree, outward);
    for (size_t axis = 0; topology == MPI_CART && axis < (size_t)facts->dimensions; axis++)
        PMPI_Cart_shift(comm, (int)axis, 1, &outward[2 * axis], &outward[2 * axis + 1]);
    memcpy(inward, outward, (size_t)facts->out_degree * sizeof *inward);
}

/* Collectives on one communicator never overlap, so no two threads ask at once. */
const neighbour_list *members_neighbours_of(object *comm) {
    const comm_facts *facts = &comm->facts.comm;
    neighbour_list *list = atomic_load(&comm->neighbours);
    if (list || facts->in_degree < 0 || !world_is_usable())
        return list;
    size_t count = (size_t)facts->in_degree + (size_t)facts->out_degree;
    if (!(list = calloc(1, sizeof *list + (2 * count + 1) * sizeof *list->ranks)))
        return NULL;
    list->degrees[DUMPI_OUTWARD] = (uint32_t)facts->out_degree;
    list->degrees[DUMPI_INWARD] = (uint32_t)facts->in_degree;
    ask_neighbours((MPI_Comm)(uintptr_t)PEEK(comm->handle), facts, list->ranks,
                   list->ranks + facts->out_degree, list->ranks + count);
    for (size_t i = 0; i < count; i++)
        list->ranks[i] = list->ranks[i] == MPI_PROC_NULL ? DUMPI_RANK_NULL : list->ranks[i];
    atomic_store(&comm->neighbours, list);
    return list;
}
