/* A ring exchange in the style of MPI-3, which a simulator must be able to follow through sst-dumpi's API. */
#include <mpi.h>

enum { STEPS = 10, COUNT = 1024 };

int main(int argc, char **argv) {
    static double out[COUNT], in[COUNT];
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Comm node;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, rank, MPI_INFO_NULL, &node);
    for (int step = 0; step < STEPS; step++) {
        MPI_Request requests[2];
        MPI_Status statuses[2];
        MPI_Message message;
        double own = 1, sum;
        MPI_Iallreduce(&own, &sum, 1, MPI_DOUBLE, MPI_SUM, node, &requests[0]);
        MPI_Isend(out, COUNT, MPI_DOUBLE, (rank + 1) % size, step, MPI_COMM_WORLD, &requests[1]);
        MPI_Mprobe(MPI_ANY_SOURCE, step, MPI_COMM_WORLD, &message, MPI_STATUS_IGNORE);
        MPI_Mrecv(in, COUNT, MPI_DOUBLE, &message, MPI_STATUS_IGNORE);
        MPI_Waitall(2, requests, statuses);
    }
    MPI_Comm_free(&node);
    MPI_Finalize();
    return 0;
}
