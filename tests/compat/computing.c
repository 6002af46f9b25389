/* The job in the stored traces with samples, on one rank: 100 ms before a barrier, then 50 ms in a worker. */
#include "../sampling/spin.h"
#include <mpi.h>
#include <pthread.h>

SPINNER(relax)
SPINNER(assemble)

static void *work(void *unused) {
    assemble(50);
    return unused;
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    relax(100);
    MPI_Barrier(MPI_COMM_WORLD);
    pthread_t worker;
    pthread_create(&worker, NULL, work, NULL);
    pthread_join(worker, NULL);
    MPI_Finalize();
    return 0;
}
