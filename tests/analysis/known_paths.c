/* known_paths [leak|hang]: two ranks make calls along paths that paths_job.sh knows. */
#include <mpi.h>
#include <string.h>

/* Work after a call keeps it from becoming a jump, which leaves no frame. */
static volatile int returns;

static inline __attribute__((always_inline)) void sum(void) {
    int one = 1, all;
    MPI_Allreduce(&one, &all, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    returns += all;
}

static __attribute__((noinline)) void coarse(void) {
    for (int i = 0; i < 3; i++)
        sum();
}

static __attribute__((noinline)) void solve(void) {
    coarse();
    sum();
}

static __attribute__((noinline)) void post(int peer) {
    static int box;
    static MPI_Request request;
    MPI_Irecv(&box, 1, MPI_INT, peer, 5, MPI_COMM_WORLD, &request);
    returns++; // NOLINT(clang-analyzer-optin.mpi.MPI-Checker): the planted leak
}

static __attribute__((noinline)) void await(int peer) {
    int box;
    MPI_Recv(&box, 1, MPI_INT, peer, 6, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    returns++;
}

static __attribute__((noinline)) void misbehave(const char *how, int rank) {
    if (strcmp(how, "hang") == 0)
        await(1 - rank);
    else if (rank == 1)
        post(0);
    returns++;
}

int main(int argc, char **argv) {
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int step = 0; step < 5; step++)
        solve();
    if (argc > 1)
        misbehave(argv[1], rank);
    MPI_Finalize();
    return 0;
}
