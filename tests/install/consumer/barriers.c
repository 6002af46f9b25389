#include <mpi.h>

#ifndef PLAIN_MPI
#include <dumpi/libdumpi/libdumpi.h>
#endif

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Barrier(MPI_COMM_WORLD);
#ifndef PLAIN_MPI
    libdumpi_disable_profiling();
    MPI_Barrier(MPI_COMM_WORLD);
    libdumpi_enable_profiling();
#endif
    MPI_Finalize();
    return 0;
}
