/* long_exchange ROUNDS [kill|linger]: two ranks exchange messages on a communicator and with a datatype that
 * they made at the start, while one receive stays pending and one request is persistent. */
#include <mpi.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

enum { LATE_TAG = 99 };

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    long rounds = strtol(argv[1], NULL, 10);
    const char *ending = argc > 2 ? argv[2] : "";
    int rank, out[3] = {0}, in[3], late[3];
    MPI_Comm reversed;
    MPI_Datatype triple;
    MPI_Request pending, persistent;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &reversed);
    MPI_Type_contiguous(3, MPI_INT, &triple);
    MPI_Type_commit(&triple);
    const int peer = rank; /* in the reversed order */
    MPI_Irecv(late, 1, triple, peer, LATE_TAG, reversed, &pending);
    MPI_Send_init(out, 1, triple, peer, 1, reversed, &persistent);
    for (long round = 0; round < rounds; round++) {
        for (int i = 0, size; i < 200; i++)
            MPI_Comm_size(reversed, &size);
        MPI_Start(&persistent);
        MPI_Recv(in, 1, triple, peer, 1, reversed, MPI_STATUS_IGNORE);
        MPI_Wait(&persistent, MPI_STATUS_IGNORE);
    }
    MPI_Send(out, 1, triple, peer, LATE_TAG, reversed);
    MPI_Wait(&pending, MPI_STATUS_IGNORE);
    MPI_Barrier(MPI_COMM_WORLD);
    if (strcmp(ending, "kill") == 0 && rank == 0)
        (void)raise(SIGKILL);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
    for (int i = 0, done; strcmp(ending, "linger") == 0 && i < 20000; i++)
        MPI_Finalized(&done);
    return 0;
}
