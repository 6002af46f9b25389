/* mpi_leaks COUNT: never completes so many small sends, but for the first and the last, and prints its peak
 * memory in KiB. Both MPIs give these one handle and keep nothing for them. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Request first, last, leaked;
    MPI_Isend(NULL, 0, MPI_INT, MPI_PROC_NULL, 1, MPI_COMM_SELF, &first);
    for (long left = strtol(argv[1], NULL, 10); left > 0; left--)
        MPI_Isend(NULL, 0, MPI_INT, MPI_PROC_NULL, 2, MPI_COMM_SELF, &leaked);
    MPI_Isend(NULL, 0, MPI_INT, MPI_PROC_NULL, 3, MPI_COMM_SELF, &last);
    MPI_Wait(&last, MPI_STATUS_IGNORE);
    MPI_Wait(&first, MPI_STATUS_IGNORE);
    /* A program may also complete them all through copies of the handle. */
    for (long left = argc > 2 ? strtol(argv[1], NULL, 10) : 0; left > 0; left--)
        MPI_Wait(&(MPI_Request){leaked}, MPI_STATUS_IGNORE);
    MPI_Finalize();
    struct rusage used;
    getrusage(RUSAGE_SELF, &used);
    printf("%ld\n", used.ru_maxrss);
    return 0;
}
