/* mpi_opening barrier|bcast|dup|recv: three ranks begin with that call, and rank 0 prints the sum of a 42
 * each. */
#include <mpi.h>
#include <stdio.h>
#include <string.h>

int main(int argc, char **argv) {
    int rank, sum = 0;
    MPI_Comm comm = MPI_COMM_WORLD;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(comm, &rank);
    int value = rank == 0 || strcmp(argv[1], "barrier") == 0 || strcmp(argv[1], "dup") == 0 ? 42 : 0;
    if (strcmp(argv[1], "barrier") == 0)
        MPI_Barrier(comm);
    else if (strcmp(argv[1], "bcast") == 0)
        MPI_Bcast(&value, 1, MPI_INT, 0, comm);
    else if (strcmp(argv[1], "dup") == 0)
        MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    else if (rank > 0)
        MPI_Recv(&value, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, comm, MPI_STATUS_IGNORE);
    else
        for (int peer = 1; peer <= 2; peer++)
            MPI_Send(&value, 1, MPI_INT, peer, 0, comm);
    MPI_Reduce(&value, &sum, 1, MPI_INT, MPI_SUM, 0, comm);
    if (rank == 0)
        printf("%d\n", sum);
    return MPI_Finalize();
}
