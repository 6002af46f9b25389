/* fixed_work STEPS: each step is a millisecond or so of arithmetic, and then one MPI_Allreduce. */
#include <mpi.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    double value = 0.3;
    for (long left = argc > 1 ? strtol(argv[1], NULL, 10) : 0; left > 0; left--) {
        double own = value;
        for (int i = 0; i < 500000; i++)
            own = 3.7 * own * (1 - own);
        MPI_Allreduce(&own, &value, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    }
    MPI_Finalize();
    return 0;
}
