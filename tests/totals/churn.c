/* churn ROUNDS: each round makes and ends a communicator, a datatype, requests, a region, an annotation and a
 * thread, none of which is like the last. Each rank sends the next 1 to 64 bytes a round. */
#include <dumpi/libdumpi/libdumpi.h>
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static void *ask_time(void *unused) {
    MPI_Wtime();
    return unused;
}

static void play_round(long round, int size) {
    char name[32], outgoing[64] = {0}, incoming[64];
    int rank;
    MPI_Comm comm;
    MPI_Datatype type;
    MPI_Request requests[2];
    MPI_Status statuses[2];
    snprintf(name, sizeof name, "round %ld", round);
    MPI_Pcontrol(LIBDUMPI_PCONTROL_REGION_BEGIN, name);
    MPI_Pcontrol(LIBDUMPI_PCONTROL_ANNOTATE, "step %ld", round);
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Comm_set_name(comm, name);
    MPI_Comm_rank(comm, &rank);
    MPI_Type_contiguous(1 + (int)(round % 64), MPI_BYTE, &type);
    MPI_Type_commit(&type);
    MPI_Irecv(incoming, 1, type, MPI_ANY_SOURCE, (int)(round % 30000), comm, &requests[0]);
    MPI_Isend(outgoing, 1, type, (rank + 1) % size, (int)(round % 30000), comm, &requests[1]);
    MPI_Waitall(2, requests, statuses);
    MPI_Bcast(outgoing, 1, type, (int)(round % size), comm);
    MPI_Type_free(&type);
    MPI_Comm_free(&comm);
    MPI_Pcontrol(LIBDUMPI_PCONTROL_REGION_END, name);
}

int main(int argc, char **argv) {
    int provided, size;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &provided);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (long round = 0, rounds = strtol(argv[1], NULL, 10); round < rounds; round++) {
        play_round(round, size);
        pthread_t thread;
        if (pthread_create(&thread, NULL, ask_time, NULL) != 0 || pthread_join(thread, NULL) != 0)
            return MPI_Abort(MPI_COMM_WORLD, 1);
    }
    return MPI_Finalize();
}
