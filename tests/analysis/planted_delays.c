/* planted_delays send|receive|arrive: the last rank is 3 times 0.1 s late in that way, in a region of that
 * name. Before that, each rank sends 25 messages of 8,000 bytes to the next. */
#include <mpi.h>
#include <string.h>
#include <time.h>

enum { REGION_BEGIN = 1401, REGION_END = 1402, MESSAGES = 25, LENGTH = 1000, ROUNDS = 3 };

static void dawdle(void) {
    nanosleep(&(struct timespec){.tv_nsec = 100000000}, NULL);
}

static void meet(const char *how, int rank, int last) {
    int value = 0, sum, sender = strcmp(how, "send") == 0 ? last : 0, receiver = last - sender;
    if (rank == last)
        dawdle();
    if (strcmp(how, "arrive") == 0)
        MPI_Allreduce(&value, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    else if (rank == sender)
        MPI_Ssend(&value, 0, MPI_INT, receiver, 1, MPI_COMM_WORLD);
    else if (rank == receiver)
        MPI_Recv(&value, 1, MPI_INT, MPI_ANY_SOURCE, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv) {
    static double out[LENGTH], in[LENGTH];
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (int i = 0; i < MESSAGES; i++)
        MPI_Sendrecv(out, LENGTH, MPI_DOUBLE, (rank + 1) % size, 0, in, LENGTH, MPI_DOUBLE,
                     (rank + size - 1) % size, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Barrier(MPI_COMM_WORLD);
    for (int i = 0; i < ROUNDS && argc > 1; i++) {
        MPI_Pcontrol(REGION_BEGIN, argv[1]);
        meet(argv[1], rank, size - 1);
        MPI_Pcontrol(REGION_END, argv[1]);
    }
    MPI_Finalize();
    return 0;
}
