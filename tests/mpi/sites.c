/* One rank, built with -finstrument-functions. It calls MPI itself and through a library. */
#include "sites_library.h"

#include <mpi.h>
#include <stddef.h>

static void inner(void) {
    MPI_Barrier(MPI_COMM_WORLD);
}

static void outer(void) {
    inner();
    in_library();
}

int main(void) {
    MPI_Init(NULL, NULL);
    outer();
    MPI_Finalize();
    return 0;
}
