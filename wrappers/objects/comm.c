#include "objects/comm.h"

#include "objects/world.h"
#include "support/secret.h"
#include <pthread.h>
#include <stdlib.h>

enum { SEED_WORLD = 1, SEED_SELF, SEED_CHILD, SEED_MEMBERS, SEED_SHARED };

/* One group of a communicator, seen from the world. */
typedef struct side {
    int32_t leader;
    uint64_t digest;
} side;

/* Frees `group`. The digest covers the size and the leader, or with `whole` every member. */
static side survey(MPI_Group group, int size, MPI_Group from, bool whole) {
    side seen = {DUMPI_VALUE_UNDEFINED, (uint64_t)size};
    int wanted = from == MPI_GROUP_NULL ? 0 : whole ? size : 1;
    for (int first = 0; first < wanted; first += RANKS_AT_ONCE) {
        int translated[RANKS_AT_ONCE];
        int count = wanted - first < RANKS_AT_ONCE ? wanted - first : RANKS_AT_ONCE;
        world_translate(group, first, count, from, translated);
        if (first == 0 && translated[0] != MPI_UNDEFINED)
            seen.leader = translated[0];
        for (int i = 0; i < count; i++)
            seen.digest = hash_pair(seen.digest, (uint64_t)translated[i]);
    }
    PMPI_Group_free(&group);
    return seen;
}

/* `topology` is MPI_UNDEFINED unless the constructor tells. */
static void ask_topology(MPI_Comm comm, int topology, comm_facts *facts) {
    int weighted;
    if (topology == MPI_UNDEFINED)
        PMPI_Topo_test(comm, &topology);
    if (topology == MPI_CART) {
        PMPI_Cartdim_get(comm, &facts->dimensions);
        facts->in_degree = facts->out_degree = 2 * facts->dimensions;
    } else if (topology == MPI_GRAPH) {
        PMPI_Graph_neighbors_count(comm, facts->rank, &facts->in_degree);
        facts->out_degree = facts->in_degree;
    } else if (topology == MPI_DIST_GRAPH) {
        PMPI_Dist_graph_neighbors_count(comm, &facts->in_degree, &facts->out_degree, &weighted);
    }
}

/* Its key is a digest of the groups, which is the same from both sides of an intercommunicator. */
static comm_facts ask(MPI_Comm comm, bool whole, int topology) {
    comm_facts facts = {.origin = -1, .dimensions = -1, .in_degree = -1, .out_degree = -1};
    int is_inter = 0;
    PMPI_Comm_rank(comm, &facts.rank);
    PMPI_Comm_size(comm, &facts.size);
    PMPI_Comm_test_inter(comm, &is_inter);
    MPI_Group world = world_group(), group;
    PMPI_Comm_group(comm, &group);
    side local = survey(group, facts.size, world, whole), remote = {0};
    if (is_inter) {
        PMPI_Comm_remote_size(comm, &facts.remote_size);
        PMPI_Comm_remote_group(comm, &group);
        remote = survey(group, facts.remote_size, world, whole);
    } else {
        ask_topology(comm, topology, &facts);
    }
    if (world != MPI_GROUP_NULL)
        PMPI_Group_free(&world);
    facts.leader = local.leader;
    facts.remote_leader = remote.leader;
    facts.key = local.digest + remote.digest;
    return facts;
}

/* Processes make the communicators that they share in the same order, so they count alike. */
static void key_by_members(comm_facts *facts, uint64_t context) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static map made_before;
    uint64_t family = hash_pair(hash_pair(SEED_MEMBERS, facts->key), context);
    pthread_mutex_lock(&lock);
    uintptr_t earlier = (uintptr_t)map_get(&made_before, family);
    map_put(&made_before, family, (void *)(earlier + 1));
    pthread_mutex_unlock(&lock);
    facts->ordinal = (int64_t)earlier;
    facts->key = hash_pair(family, earlier);
}

comm_facts comm_of_unknown_origin(MPI_Comm comm) {
    comm_facts facts = ask(comm, true, MPI_UNDEFINED);
    key_by_members(&facts, UINT64_MAX);
    return facts;
}

void comm_define_world(recording *self) {
    object_facts world = {.comm = ask(MPI_COMM_WORLD, false, MPI_UNDEFINED)},
                 own = {.comm = ask(MPI_COMM_SELF, false, MPI_UNDEFINED)};
    world.comm.key = hash_pair(SEED_WORLD, 0);
    own.comm.key = hash_pair(SEED_SELF, (uint64_t)world.comm.rank);
    object_settle(self, DUMPI_KIND_COMM, HANDLE(MPI_COMM_WORLD), &world);
    object_settle(self, DUMPI_KIND_COMM, HANDLE(MPI_COMM_SELF), &own);
}

/* NULL for MPI_COMM_NULL, and without memory. */
static object *parent_of(recording *self, MPI_Comm parent) {
    object_settle_adopted(self, true);
    object *known = object_known(DUMPI_KIND_COMM, HANDLE(parent));
    return known && known->has_facts ? known : NULL;
}

static int64_t create(recording *self, MPI_Comm made, const object *parent, comm_facts facts) {
    facts.origin = self->call.frame->label;
    facts.parent = parent && !PEEK(parent->is_left_out) ? parent->id : 0;
    return object_create(self, DUMPI_KIND_COMM, HANDLE(made), &(object_facts){.comm = facts});
}

/* Tells apart the parts of a split whose leaders are all outside this world. */
static uint64_t leader_in_parent(MPI_Comm made, MPI_Comm parent) {
    MPI_Group group, whole;
    PMPI_Comm_group(made, &group);
    PMPI_Comm_group(parent, &whole);
    side seen = survey(group, 1, whole, false);
    PMPI_Group_free(&whole);
    return seen.digest;
}

/* Open MPI 5 says that a distributed graph has its parent's kind of topology, and crashes if asked further.
 */
static int topology_made_by(unsigned label) {
    bool is_distributed =
        label == DUMPI_CALL_Dist_graph_create || label == DUMPI_CALL_Dist_graph_create_adjacent;
    return is_distributed ? MPI_DIST_GRAPH : MPI_UNDEFINED;
}

static int64_t create_child(recording *self, MPI_Comm made, MPI_Comm parent, bool is_copy) {
    object *from = parent_of(self, parent);
    uint32_t ordinal = from ? from->comms_made++ : 0;
    if (made == MPI_COMM_NULL)
        return DUMPI_ID_COMM_NULL;
    if (!from)
        return object_create(self, DUMPI_KIND_COMM, HANDLE(made), NULL);
    comm_facts facts =
        is_copy ? from->facts.comm : ask(made, false, topology_made_by(self->call.frame->label));
    if (!is_copy && facts.leader == DUMPI_VALUE_UNDEFINED && !from->facts.comm.remote_size)
        facts.key = leader_in_parent(made, parent);
    facts.ordinal = ordinal;
    facts.key = hash_pair(hash_pair(hash_pair(SEED_CHILD, from->facts.comm.key), ordinal), facts.key);
    return create(self, made, from, facts);
}

int64_t comm_from_parent(recording *self, MPI_Comm made, MPI_Comm parent) {
    return create_child(self, made, parent, false);
}

int64_t comm_copied(recording *self, MPI_Comm made, MPI_Comm parent) {
    return create_child(self, made, parent, true);
}

static int64_t create_by_members(recording *self, MPI_Comm made, const object *parent, uint64_t context) {
    if (made == MPI_COMM_NULL)
        return DUMPI_ID_COMM_NULL;
    comm_facts facts = ask(made, true, MPI_UNDEFINED);
    key_by_members(&facts, context);
    return create(self, made, parent, facts);
}

int64_t comm_from_members(recording *self, MPI_Comm made, MPI_Comm parent, int tag, const char *text_tag) {
    const object *from = parent_of(self, parent);
    uint64_t context = hash_pair(from ? from->facts.comm.key : 0, (uint64_t)tag);
    return create_by_members(self, made, from, hash_text(context, text_tag));
}

int64_t comm_joined(recording *self, MPI_Comm made, MPI_Comm local) {
    return create_by_members(self, made, parent_of(self, local), 0);
}

int64_t comm_found(recording *self, MPI_Comm found) {
    const object *known = object_known(DUMPI_KIND_COMM, HANDLE(found));
    return known ? known->id : create_by_members(self, found, NULL, 0);
}

static int64_t create_shared(recording *self, dumpi_kind kind, uint64_t handle, MPI_Comm comm) {
    object *from = parent_of(self, comm);
    if (!from)
        return object_create(self, kind, handle, NULL);
    uint64_t comm_key = from->facts.comm.key;
    object_facts facts = {
        .shared = {hash_pair(hash_pair(SEED_SHARED, comm_key), from->shared_made++), comm_key, from->id}};
    return object_create(self, kind, handle, &facts);
}

int64_t window_made(recording *self, MPI_Win made, MPI_Comm comm) {
    return create_shared(self, DUMPI_KIND_WIN, HANDLE(made), comm);
}

int64_t file_made(recording *self, MPI_File made, MPI_Comm comm, const char *name) {
    int64_t id = create_shared(self, DUMPI_KIND_FILE, HANDLE(made), comm);
    char *masked = name ? secret_masked_copy(name, false) : NULL;
    object_rename(self, DUMPI_KIND_FILE, HANDLE(made), masked);
    free(masked);
    return id;
}
