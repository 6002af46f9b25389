/* Known traffic, in calls that every MPI tracer records. */
#include <mpi.h>

static int out[256], in[1024];

static void exchange(int next, int previous) {
    MPI_Request requests[2];
    for (int i = 1; i <= 3; i++) {
        MPI_Irecv(in, 10 * i, MPI_INT, previous, i, MPI_COMM_WORLD, &requests[0]);
        MPI_Isend(out, 10 * i, MPI_INT, next, i, MPI_COMM_WORLD, &requests[1]);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    }
    MPI_Irecv(in, 5, MPI_INT, previous, 9, MPI_COMM_WORLD, &requests[0]);
    MPI_Send(out, 5, MPI_INT, next, 9, MPI_COMM_WORLD);
    for (int done = 0; !done;)
        MPI_Test(&requests[0], &done, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv) {
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    exchange((rank + 1) % size, (rank + size - 1) % size);
    MPI_Comm reversed;
    MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &reversed);
    if (rank == 0)
        MPI_Send(out, 100, MPI_INT, 0, 5, reversed);
    if (rank == size - 1)
        MPI_Recv(in, 100, MPI_INT, size - 1, 5, reversed, MPI_STATUS_IGNORE);
    MPI_Bcast(out, 6, MPI_INT, 1, reversed);
    MPI_Comm_free(&reversed);
    MPI_Allreduce(out, in, 2, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    MPI_Gather(out, 3, MPI_INT, in, 3, MPI_INT, 0, MPI_COMM_WORLD);
    MPI_Alltoall(out, 4, MPI_INT, in, 4, MPI_INT, MPI_COMM_WORLD);
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Finalize();
}
