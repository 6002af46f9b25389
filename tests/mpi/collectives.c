/* Three ranks. Insignificant arguments are never read, and vectors have the right length. */
#include "expect.h"

#define WORLD MPI_COMM_WORLD
#define WILD_TYPE ((MPI_Datatype)(uintptr_t)WILD)

enum { JUNK = -12345 };

static int outgoing[16], incoming[16];
static const int counts[] = {1, 2, 3}, places[] = {0, 4, 8}, ones[] = {1, 1, 1};

static void rooted(void) {
    section();
    if (rank == 1) {
        MPI_Gather(MPI_IN_PLACE, JUNK, WILD_TYPE, incoming, 2, MPI_INT, 1, WORLD);
        MPI_Gatherv(MPI_IN_PLACE, JUNK, WILD_TYPE, incoming, counts, places, MPI_INT, 1, WORLD);
        MPI_Scatter(outgoing, 2, MPI_INT, MPI_IN_PLACE, JUNK, WILD_TYPE, 1, WORLD);
        MPI_Scatterv(outgoing, counts, places, MPI_INT, MPI_IN_PLACE, JUNK, WILD_TYPE, 1, WORLD);
        MPI_Reduce(MPI_IN_PLACE, incoming, 2, MPI_INT, MPI_SUM, 1, WORLD);
        expect_only("Gather sendbuf=IN_PLACE !sendcount !sendtype recvcount=2 recvtype=INT root=1; "
                    "Gatherv sendbuf=IN_PLACE !sendcount !sendtype recvcounts=[1,2,3] displs=[0,4,8]; "
                    "Scatter recvbuf=IN_PLACE !recvcount !recvtype sendcount=2; "
                    "Scatterv recvbuf=IN_PLACE !recvcount !recvtype sendcounts=[1,2,3] displs=[0,4,8]; "
                    "Reduce sendbuf=IN_PLACE count=2 op=SUM");
        return;
    }
    MPI_Gather(outgoing, 2, MPI_INT, WILD, JUNK, WILD_TYPE, 1, WORLD);
    MPI_Gatherv(outgoing, counts[rank], MPI_INT, WILD, WILD, NULL, WILD_TYPE, 1, WORLD);
    MPI_Scatter(WILD, JUNK, WILD_TYPE, incoming, 2, MPI_INT, 1, WORLD);
    MPI_Scatterv(WILD, NULL, WILD, WILD_TYPE, incoming, counts[rank], MPI_INT, 1, WORLD);
    MPI_Reduce(outgoing, WILD, 2, MPI_INT, MPI_SUM, 1, WORLD);
    expect_only(
        "Gather !sendbuf sendcount=2 sendtype=INT !recvcount !recvtype; "
        "Gatherv sendcount=%d !recvcounts !displs !recvtype; Scatter recvcount=2 !sendcount !sendtype; "
        "Scatterv recvcount=%d !sendcounts !displs !sendtype; Reduce !sendbuf count=2",
        counts[rank], counts[rank]);
}

static void in_place(void) {
    const MPI_Datatype types[] = {MPI_INT, MPI_INT, MPI_INT};
    MPI_Request request;
    MPI_Allgatherv(MPI_IN_PLACE, JUNK, WILD_TYPE, incoming, counts, places, MPI_INT, WORLD);
    MPI_Alltoall(MPI_IN_PLACE, JUNK, WILD_TYPE, incoming, 2, MPI_INT, WORLD);
    MPI_Alltoallv(MPI_IN_PLACE, WILD, WILD, WILD_TYPE, incoming, ones, places, MPI_INT, WORLD);
    MPI_Alltoallw(MPI_IN_PLACE, WILD, WILD, WILD, incoming, ones, places, types, WORLD);
    MPI_Iallgather(MPI_IN_PLACE, JUNK, WILD_TYPE, incoming, 2, MPI_INT, WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    expect_only(
        "Allgatherv sendbuf=IN_PLACE !sendcount !sendtype recvcounts=[1,2,3]; "
        "Alltoall sendbuf=IN_PLACE !sendcount !sendtype recvcount=2; "
        "Alltoallv sendbuf=IN_PLACE !sendcounts !sdispls !sendtype recvcounts=[1,1,1] rdispls=[0,4,8]; "
        "Alltoallw sendbuf=IN_PLACE !sendcounts !sdispls !sendtypes recvtypes=[INT,INT,INT]; "
        "Iallgather sendbuf=IN_PLACE !sendcount !sendtype; Wait");
}

/* Ranks 0 and 1 face rank 2. */
static void rooted_across(MPI_Comm bridge) {
    if (rank == 0) {
        MPI_Gatherv(WILD, JUNK, WILD_TYPE, incoming, counts + 2, places, MPI_INT, MPI_ROOT, bridge);
        MPI_Scatterv(outgoing, counts + 2, places, MPI_INT, WILD, JUNK, WILD_TYPE, MPI_ROOT, bridge);
        MPI_Bcast(outgoing, 2, MPI_INT, MPI_ROOT, bridge);
        expect_only("Gatherv root=ROOT !sendcount !sendtype recvcounts=[3] displs=[0] comm=c2; "
                    "Scatterv root=ROOT sendcounts=[3] !recvcount !recvtype; Bcast root=ROOT count=2");
    } else if (rank == 1) {
        MPI_Gatherv(WILD, JUNK, WILD_TYPE, WILD, WILD, WILD, WILD_TYPE, MPI_PROC_NULL, bridge);
        MPI_Scatterv(WILD, WILD, WILD, WILD_TYPE, WILD, JUNK, WILD_TYPE, MPI_PROC_NULL, bridge);
        MPI_Bcast(WILD, 2, MPI_INT, MPI_PROC_NULL, bridge);
        expect_only("Gatherv root=PROC_NULL !sendcount !sendtype !recvcounts !displs !recvtype; "
                    "Scatterv root=PROC_NULL !sendcounts !displs !sendtype !recvcount !recvtype; "
                    "Bcast root=PROC_NULL !count !datatype");
    } else {
        MPI_Gatherv(outgoing, 3, MPI_INT, WILD, WILD, WILD, WILD_TYPE, 0, bridge);
        MPI_Scatterv(WILD, WILD, WILD, WILD_TYPE, incoming, 3, MPI_INT, 0, bridge);
        MPI_Bcast(incoming, 2, MPI_INT, 0, bridge);
        expect_only("Gatherv root=0 sendcount=3 !recvcounts; Scatterv root=0 recvcount=3 !sendcounts; "
                    "Bcast root=0 count=2");
    }
}

static void across_groups(void) {
    section();
    MPI_Comm side, bridge;
    bool is_alone = rank == 2;
    MPI_Comm_split(WORLD, is_alone, 0, &side);
    MPI_Intercomm_create(side, 0, rank == 1 ? MPI_COMM_NULL : WORLD, is_alone ? 0 : 2, 5, &bridge);
    expect("Intercomm_create local_comm=c1 newintercomm=c2 %s",
           rank == 1 ? "!peer_comm !remote_leader" : "peer_comm=COMM_WORLD");
    rooted_across(bridge);
    MPI_Allgatherv(outgoing, 1, MPI_INT, incoming, ones, places, MPI_INT, bridge);
    MPI_Alltoallv(outgoing, ones, places, MPI_INT, incoming, ones, places, MPI_INT, bridge);
    MPI_Reduce_scatter(outgoing, incoming, is_alone ? counts + 1 : ones, MPI_INT, MPI_SUM, bridge);
    expect_only(is_alone
                    ? "Allgatherv recvcounts=[1,1] displs=[0,4]; Alltoallv sendcounts=[1,1] rdispls=[0,4]; "
                      "Reduce_scatter recvcounts=[2]"
                    : "Allgatherv recvcounts=[1] displs=[0]; Alltoallv sendcounts=[1] rdispls=[0]; "
                      "Reduce_scatter recvcounts=[1,1]");
    MPI_Comm_free(&bridge);
    MPI_Comm_free(&side);
}

/* Rank 0 sends to both others, and nobody sends to it. */
static void directed_neighbours(void) {
    section();
    const int others[] = {1, 2}, first[] = {0};
    int found[4], weights[4];
    MPI_Comm star;
    MPI_Dist_graph_create_adjacent(WORLD, rank != 0, first, MPI_UNWEIGHTED, rank ? 0 : 2, others,
                                   MPI_UNWEIGHTED, MPI_INFO_NULL, 0, &star);
    expect("Dist_graph_create_adjacent sourceweights=UNWEIGHTED destweights=UNWEIGHTED %s",
           rank ? "sources=[0] destinations=[]" : "sources=[] destinations=[1,2]");
    MPI_Dist_graph_neighbors(star, rank != 0, found, weights, rank ? 0 : 2, found + 2, weights + 2);
    expect("Dist_graph_neighbors !sourceweights !destweights destinations=%s", rank ? "[]" : "[1,2]");
    MPI_Neighbor_alltoallv(outgoing, counts + 1, places, MPI_INT, incoming, counts + rank, places, MPI_INT,
                           star);
    if (rank)
        expect("Neighbor_alltoallv sendcounts=[] sdispls=[] recvcounts=[%d] rdispls=[0]", counts[rank]);
    else
        expect("Neighbor_alltoallv sendcounts=[2,3] sdispls=[0,4] recvcounts=[] rdispls=[]");
    MPI_Comm_free(&star);
}

static void regular_neighbours(void) {
    section();
    const int size = 3, open = 0, ends[] = {2, 3, 4}, edges[] = {1, 2, 0, 0};
    MPI_Comm line, copy, tree;
    MPI_Cart_create(WORLD, 1, &size, &open, 0, &line);
    MPI_Comm_dup(line, &copy);
    MPI_Neighbor_allgatherv(outgoing, 1, MPI_INT, incoming, ones, places, MPI_INT, copy);
    expect("Neighbor_allgatherv recvcounts=[1,1] displs=[0,4] comm=c2");
    MPI_Graph_create(WORLD, 3, ends, edges, 0, &tree);
    MPI_Neighbor_allgatherv(outgoing, 1, MPI_INT, incoming, ones, places, MPI_INT, tree);
    expect("Graph_create index=[2,3,4] edges=[1,2,0,0]; Neighbor_allgatherv recvcounts=%s",
           rank ? "[1]" : "[1,1]");
}

/* Each kind of topology, made from each other. */
static void stacked_topologies(void) {
    section();
    const int size = 3, open = 0, ends[] = {1, 2, 3}, next[] = {1, 2, 0}, previous = (rank + 2) % 3;
    MPI_Comm comm = WORLD;
    for (const char *kind = "CAGACGDCDG"; *kind; kind++) {
        if (*kind == 'C')
            MPI_Cart_create(comm, 1, &size, &open, 0, &comm);
        else if (*kind == 'G')
            MPI_Graph_create(comm, 3, ends, next, 0, &comm);
        else if (*kind == 'A')
            MPI_Dist_graph_create_adjacent(comm, 1, &previous, ones, 1, &peer, ones, MPI_INFO_NULL, 0, &comm);
        else
            MPI_Dist_graph_create(comm, 1, &rank, ones, &peer, ones, MPI_INFO_NULL, 0, &comm);
        if (*kind != 'A' && *kind != 'D')
            continue;
        MPI_Dist_graph_neighbors(comm, 1, incoming, incoming + 1, 1, incoming + 2, incoming + 3);
        expect("Dist_graph_neighbors sources=[%d] destinations=[%d]", previous, peer);
    }
}

/* With MPI_NO_OP there is no origin. */
static void only_fetching(void) {
    section();
    int *own;
    MPI_Win window;
    MPI_Win_allocate(64, sizeof *own, MPI_INFO_NULL, WORLD, &own, &window);
    *own = 40 + rank;
    MPI_Win_fence(0, window);
    MPI_Get_accumulate(WILD, 0, MPI_DATATYPE_NULL, incoming, 1, MPI_INT, peer, 0, 1, MPI_INT, MPI_NO_OP,
                       window);
    expect("Get_accumulate !origin_count !origin_datatype result_count=1 target_rank=%d op=NO_OP win=w1",
           peer);
    MPI_Win_fence(0, window);
    require(incoming[0] == 40 + peer);
    MPI_Win_free(&window);
}

int main(void) {
    start_job();
    rooted();
    in_place();
    across_groups();
    directed_neighbours();
    regular_neighbours();
    stacked_topologies();
    only_fetching();
    return MPI_Finalize();
}
