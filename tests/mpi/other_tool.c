/* Another PMPI tool. It counts barriers, and adds up all ranks' counts with a call of its own. */
#include <mpi.h>
#include <stdio.h>

#define EXPORTED __attribute__((visibility("default")))

static int barriers;

EXPORTED int MPI_Barrier(MPI_Comm comm) {
    barriers++;
    return PMPI_Barrier(comm);
}

EXPORTED int MPI_Finalize(void) {
    int total = 0;
    PMPI_Allreduce(&barriers, &total, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    printf("the other tool saw %d barriers\n", total);
    return PMPI_Finalize();
}
