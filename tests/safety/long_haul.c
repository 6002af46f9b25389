/* safety_long_haul ROUNDS [kill]: two ranks exchange messages with a communicator, a datatype and a receive
 * that were all made at the start. */
#include <mpi.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv) {
    int rank, out[7] = {0}, in[7], last;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm reversed;
    MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &reversed);
    MPI_Comm_set_name(reversed, "reversed");
    MPI_Datatype seven;
    MPI_Type_contiguous(7, MPI_INT, &seven);
    MPI_Type_commit(&seven);
    MPI_Request early;
    MPI_Irecv(&last, 1, MPI_INT, 1 - rank, 99, MPI_COMM_WORLD, &early);
    for (long round = strtol(argv[1], NULL, 10); round > 0; round--) {
        MPI_Sendrecv(out, 1, seven, rank, 5, in, 1, seven, rank, 5, reversed, MPI_STATUS_IGNORE);
        /* Rank 1 fills its ring sooner, so the two traces start at different rounds. */
        for (int i = 0; i < 200 + 100 * rank; i++)
            MPI_Wtime();
    }
    MPI_Send(&rank, 1, MPI_INT, 1 - rank, 99, MPI_COMM_WORLD);
    MPI_Wait(&early, MPI_STATUS_IGNORE);
    if (argc > 2) {
        usleep(200000);
        raise(SIGKILL);
    }
    MPI_Finalize();
    return 0;
}
