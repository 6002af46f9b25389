/* A job whose argument plants a regression: "slow" on the last rank, or "extra" reductions. How often it
 * polls depends on timing. */
#include <mpi.h>
#include <string.h>
#include <unistd.h>

#define APART __attribute__((noinline))

static int rank, size;
static const char *fault = "";

#ifdef REBUILT
#line 100
APART static void greet(void) {
    if (strcmp(fault, "greet") == 0)
        usleep((useconds_t)(rank * size));
}
#endif

APART static int global_sum(int value) {
    int sum;
    MPI_Allreduce(&value, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    return sum;
}

APART static int relax(void) {
    int sum = global_sum(1);
    if (strcmp(fault, "slow") == 0 && rank == size - 1)
        usleep(150000);
    sum += global_sum(2); /* after the delay */
    return sum;
}

APART static int check(void) {
    int sum = 0;
    for (int i = strcmp(fault, "extra") == 0 ? 25 : 1; i > 0; i--)
        sum += global_sum(3);
    return sum + rank; /* no tail call, which would leave no frame */
}

APART static int drain(void) {
    int in, done = 0;
    MPI_Request requests[2];
    MPI_Irecv(&in, 1, MPI_INT, (rank + size - 1) % size, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Isend(&rank, 1, MPI_INT, (rank + 1) % size, 0, MPI_COMM_WORLD, &requests[1]);
    for (double end = MPI_Wtime() + 1e-5; !done && MPI_Wtime() < end;)
        MPI_Testall(2, requests, &done, MPI_STATUSES_IGNORE);
    if (!done)
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    return in; // NOLINT(clang-analyzer-optin.mpi.MPI-Checker): it does not know MPI_Testall
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    fault = argc > 1 ? argv[1] : "";
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
#ifdef REBUILT
    greet();
#endif
    int sum = 0;
    for (int step = 0; step < 4; step++)
        sum += relax() + drain() + check();
    MPI_Finalize();
    return sum < 0;
}
