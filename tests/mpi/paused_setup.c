/* Two ranks make persistent requests while tracing is off, and use them three times while it is on. */
#include <mpi.h>

int main(int argc, char **argv) {
    int rank, values[5] = {0}, flag;
    MPI_Request request;
    MPI_Comm pair;
    MPI_Datatype five;
    MPI_Init(&argc, &argv);
    MPI_Pcontrol(0);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &pair);
    MPI_Type_contiguous(5, MPI_INT, &five);
    MPI_Type_commit(&five);
    if (rank == 0)
        MPI_Send_init(values, 1, five, 0, 7, pair, &request);
    else
        MPI_Recv_init(values, 1, five, 1, 7, pair, &request);
    MPI_Type_free(&five);
    MPI_Pcontrol(1);
    for (int i = 0; i < 3; i++) {
        MPI_Start(&request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    MPI_Request_free(&request);

    /* For `statuses success`: a poll that finds nothing, then one that finds a message. */
    MPI_Irecv(values, 1, MPI_INT, 0, 8, MPI_COMM_SELF, &request);
    MPI_Testall(1, &request, &flag, (MPI_Status[1]){0});
    MPI_Test(&request, &flag, &(MPI_Status){0});
    MPI_Send(values + 1, 1, MPI_INT, 0, 8, MPI_COMM_SELF);
    MPI_Test(&request, &flag, &(MPI_Status){0});
    return MPI_Finalize();
}
