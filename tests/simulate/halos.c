/* halos VARIANT [STEPS] exchanges 8192 bytes with each of two neighbours in a ring, by default ten times, in
 * one of the ways that simulators get wrong. */
#include <mpi.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { WORDS = 1024 };

static const char *variant = "";

static bool is(const char *name) {
    return strcmp(variant, name) == 0;
}

int main(int argc, char **argv) {
    static double sent[2][2 * WORDS], received[2][2 * WORDS];
    MPI_Init(&argc, &argv);
    variant = argc > 1 ? argv[1] : "";
    long steps = argc > 2 ? strtol(argv[2], NULL, 10) : 10;
    MPI_Comm ring = MPI_COMM_WORLD;
    int rank, size, count = WORDS;
    MPI_Comm_rank(ring, &rank);
    if (is("dup"))
        MPI_Comm_dup(MPI_COMM_WORLD, &ring);
    if (is("split"))
        MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &ring);
    MPI_Comm_rank(ring, &rank);
    MPI_Comm_size(ring, &size);

    MPI_Datatype type = is("int64") ? MPI_INT64_T : MPI_DOUBLE;
    if (is("vector")) {
        MPI_Type_vector(WORDS, 1, 2, MPI_DOUBLE, &type);
        MPI_Type_commit(&type);
        count = 1;
    }
    int peers[2] = {(rank + size - 1) % size, (rank + 1) % size};
    if (is("proc_null") && rank == 0)
        peers[0] = MPI_PROC_NULL;
    if (is("proc_null") && rank == size - 1)
        peers[1] = MPI_PROC_NULL;

    MPI_Request requests[5] = {[4] = MPI_REQUEST_NULL};
    MPI_Status statuses[5];
    bool persistent = is("persistent");
    for (int step = 0; step < steps; step++) {
        for (int side = 0; side < 2 && (step == 0 || !persistent); side++) {
            (persistent ? MPI_Recv_init : MPI_Irecv)(received[side], count, type, peers[side], side, ring,
                                                     &requests[side]);
            (persistent ? MPI_Send_init : MPI_Isend)(sent[side], count, type, peers[side], !side, ring,
                                                     &requests[2 + side]);
        }
        if (persistent)
            MPI_Startall(4, requests);
        MPI_Waitall(is("null_request") ? 5 : 4, requests, statuses);
        if (is("iallreduce")) {
            MPI_Iallreduce(sent[0], received[0], 1, MPI_DOUBLE, MPI_SUM, ring, &requests[4]);
            MPI_Wait(&requests[4], statuses);
        }
    }
    for (int i = 0; persistent && i < 4; i++)
        MPI_Request_free(&requests[i]);
    return MPI_Finalize();
}
