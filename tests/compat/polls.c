/* The job in the stored trace with an open fold, on one rank. It is killed after 101,000 failed polls. Each
 * reading of the clock takes 40 ns, half of them on the CPU, so that its times are known and pack well. */
#include <mpi.h>
#include <signal.h>
#include <time.h>

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
int clock_gettime(clockid_t clock, struct timespec *now) {
    static _Thread_local long ns;
    ns += clock == CLOCK_MONOTONIC ? 40 : 0;
    *now =
        (struct timespec){clock == CLOCK_REALTIME ? 1799000000 : 1, clock == CLOCK_MONOTONIC ? ns : ns / 2};
    return 0;
}

int main(int argc, char **argv) {
    int found;
    MPI_Init(&argc, &argv);
    for (int i = 0; i < 101000; i++) {
        MPI_Iprobe(0, 3, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
        if (i >= 100500)
            MPI_Wtime();
    }
    return raise(SIGKILL);
}
