/* object_churn ROUNDS: a long run that holds few objects at a time. Each round makes 8 calls, old and new,
 * that create and free requests and a datatype; every 100th adds 2 for a communicator. */

#include <mpi.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    long rounds = argc > 1 ? strtol(argv[1], NULL, 10) : 0;
    for (long round = 0; round < rounds; round++) {
        int sent[8] = {0}, received[8];
        MPI_Datatype type;
        MPI_Request requests[3];
        MPI_Status statuses[3];
        MPI_Type_contiguous(1 + (int)(round % 8), MPI_INT, &type);
        MPI_Type_commit(&type);
        MPI_Irecv(received, 1, type, 0, 0, MPI_COMM_SELF, &requests[0]);
        MPI_Isend(sent, 1, type, 0, 0, MPI_COMM_SELF, &requests[1]);
        MPI_Ibarrier(MPI_COMM_SELF, &requests[2]);
        MPI_Waitall(3, requests, statuses);
        MPI_Type_free(&type);
        MPI_Wtime();
        if (round % 100 == 0) {
            MPI_Comm copy;
            MPI_Comm_dup(MPI_COMM_SELF, &copy);
            MPI_Comm_free(&copy);
        }
    }
    MPI_Finalize();
    return 0;
}
