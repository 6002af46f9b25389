/* A host's identity picks a rank at which the host's ranks meet. Likewise the number of a host picks a rank
 * at which its leader is introduced to its neighbours in the tree. */
#include "job/host_tree.h"

#include "job/host.h"
#include "support/basics.h"

enum { TAG_JOIN, TAG_ASK, TAG_ANSWER, TAG_LEADER, TAG_NEIGHBOUR, TAG_INTRODUCTION };
/* A rank is picked by one host on average, at most. The ranks of any beyond these count as hosts. */
enum { MOST_HOSTS_MET = 16, NO_IDENTITY = -1 };

typedef struct membership {
    int leader, followers;
} membership;

typedef struct meeting {
    int visitors, host_count;
    int64_t identities[MOST_HOSTS_MET];
    membership members[MOST_HOSTS_MET];
} meeting;

static bool is_same_everywhere(MPI_Comm comm, int64_t identity) {
    int64_t own[] = {identity, -identity}, largest[] = {0, 0};
    PMPI_Allreduce(own, largest, 2, MPI_INT64_T, MPI_MAX, comm);
    return largest[0] == -largest[1];
}

static membership *members_of(meeting *here, int64_t identity) {
    for (int i = 0; i < here->host_count; i++)
        if (here->identities[i] == identity)
            return &here->members[i];
    return NULL;
}

static void welcome(meeting *here, int64_t identity, int rank) {
    membership *known = members_of(here, identity);
    here->visitors++;
    if (known) {
        known->followers++;
        known->leader = rank < known->leader ? rank : known->leader;
    } else if (here->host_count < MOST_HOSTS_MET) {
        here->identities[here->host_count] = identity;
        here->members[here->host_count++] = (membership){rank, 0};
    }
}

/* No rank knows how many will come. Each enters a barrier once its own message has been taken, so after the
 * barrier all have been, and a message to itself ends its last receive. */
static meeting meet(MPI_Comm comm, int rank, int venue, int64_t identity) {
    enum { HEARING, OWN_STEP };
    const int64_t closing = NO_IDENTITY;
    meeting here = {0};
    int64_t heard = 0;
    MPI_Request requests[2];
    PMPI_Irecv(&heard, 1, MPI_INT64_T, MPI_ANY_SOURCE, TAG_JOIN, comm, &requests[HEARING]);
    PMPI_Issend(&identity, 1, MPI_INT64_T, venue, TAG_JOIN, comm, &requests[OWN_STEP]);
    for (int steps = 0;;) {
        MPI_Status status;
        int done = MPI_UNDEFINED;
        PMPI_Waitany(2, requests, &done, &status);
        if (done == OWN_STEP && ++steps == 1) {
            PMPI_Ibarrier(comm, &requests[OWN_STEP]);
        } else if (done == OWN_STEP && steps == 2) {
            PMPI_Isend(&closing, 1, MPI_INT64_T, rank, TAG_JOIN, comm, &requests[OWN_STEP]);
        } else if (done == HEARING && heard != NO_IDENTITY) {
            welcome(&here, heard, status.MPI_SOURCE);
            PMPI_Irecv(&heard, 1, MPI_INT64_T, MPI_ANY_SOURCE, TAG_JOIN, comm, &requests[HEARING]);
        } else if (done == MPI_UNDEFINED) {
            return here;
        }
    }
}

static membership find_members(MPI_Comm comm, int rank, int size, int64_t identity) {
    int venue = (int)(identity % size);
    meeting here = meet(comm, rank, venue, identity);
    membership own = {rank, 0};
    MPI_Request requests[2];
    PMPI_Irecv(&own, 2, MPI_INT, venue, TAG_ANSWER, comm, &requests[0]);
    PMPI_Isend(&identity, 1, MPI_INT64_T, venue, TAG_ASK, comm, &requests[1]);
    for (int i = 0; i < here.visitors; i++) {
        MPI_Status status;
        int64_t asked = NO_IDENTITY;
        PMPI_Recv(&asked, 1, MPI_INT64_T, MPI_ANY_SOURCE, TAG_ASK, comm, &status);
        const membership *known = members_of(&here, asked), alone = {status.MPI_SOURCE, 0};
        PMPI_Send(known ? known : &alone, 2, MPI_INT, status.MPI_SOURCE, TAG_ANSWER, comm);
    }
    PMPI_Wait(&requests[0], MPI_STATUS_IGNORE);
    PMPI_Wait(&requests[1], MPI_STATUS_IGNORE);
    return own;
}

/* On the rank `number`. Its host's leader gets the leaders of the parent and then of the children. */
static void introduce(MPI_Comm comm, int number, int host_count) {
    int leader = 0, neighbours[1 + HOSTS_MOST_CHILDREN] = {MPI_PROC_NULL}, count = 1;
    PMPI_Recv(&leader, 1, MPI_INT, MPI_ANY_SOURCE, TAG_LEADER, comm, MPI_STATUS_IGNORE);
    for (int64_t reached = 1; reached < host_count; reached *= 2) {
        bool is_child = number >= reached;
        int64_t other = is_child ? number - reached : number + reached;
        if (number < 2 * reached && other < host_count)
            PMPI_Sendrecv(&leader, 1, MPI_INT, (int)other, TAG_NEIGHBOUR, &neighbours[is_child ? 0 : count++],
                          1, MPI_INT, (int)other, TAG_NEIGHBOUR, comm, MPI_STATUS_IGNORE);
    }
    PMPI_Send(neighbours, count, MPI_INT, leader, TAG_INTRODUCTION, comm);
}

static void join_tree(MPI_Comm comm, int rank, host_place *place) {
    int leads = place->leader == rank, hosts_so_far = 0, host_count = 0, count = 0;
    PMPI_Scan(&leads, &hosts_so_far, 1, MPI_INT, MPI_SUM, comm);
    PMPI_Allreduce(&leads, &host_count, 1, MPI_INT, MPI_SUM, comm);
    int introducer = leads ? hosts_so_far - 1 : MPI_PROC_NULL, neighbours[1 + HOSTS_MOST_CHILDREN] = {0};
    MPI_Request requests[2];
    PMPI_Irecv(neighbours, COUNT_OF(neighbours), MPI_INT, introducer, TAG_INTRODUCTION, comm, &requests[0]);
    PMPI_Isend(&rank, 1, MPI_INT, introducer, TAG_LEADER, comm, &requests[1]);
    if (rank < host_count)
        introduce(comm, rank, host_count);
    MPI_Status status;
    PMPI_Wait(&requests[0], &status);
    PMPI_Wait(&requests[1], MPI_STATUS_IGNORE);
    if (!leads)
        return;
    PMPI_Get_count(&status, MPI_INT, &count);
    place->parent = neighbours[0];
    for (int i = 1; i < count; i++)
        place->children[place->child_count++] = neighbours[i];
}

host_place host_tree_find(MPI_Comm comm) {
    int rank = 0, size = 1;
    PMPI_Comm_rank(comm, &rank);
    PMPI_Comm_size(comm, &size);
    int64_t identity = host_identity();
    if (is_same_everywhere(comm, identity))
        return (host_place){.is_only_host = true, .followers = size - 1, .parent = MPI_PROC_NULL};
    membership own = find_members(comm, rank, size, identity);
    host_place place = {.leader = own.leader, .followers = own.followers, .parent = MPI_PROC_NULL};
    join_tree(comm, rank, &place);
    return place;
}
