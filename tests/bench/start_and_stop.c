/* start_and_stop: a job that only passes a few messages round a ring. Each rank prints a line of JSON with
 * its times in MPI_Init and MPI_Finalize and its peak memory. */

#include "../support/monotonic.h"

#include <mpi.h>
#include <stdio.h>
#include <sys/resource.h>

int main(int argc, char **argv) {
    long long start = monotonic_ns();
    MPI_Init(&argc, &argv);
    long long init_ns = monotonic_ns() - start;
    int rank, size, token = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (int i = 0; i < 10; i++)
        MPI_Sendrecv_replace(&token, 1, MPI_INT, (rank + 1) % size, 0, (rank + size - 1) % size, 0,
                             MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Barrier(MPI_COMM_WORLD);
    start = monotonic_ns();
    MPI_Finalize();
    long long finalize_ns = monotonic_ns() - start;
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("{\"init_ns\":%lld,\"finalize_ns\":%lld,\"peak_kib\":%ld}\n", init_ns, finalize_ns,
           usage.ru_maxrss);
    return 0;
}
