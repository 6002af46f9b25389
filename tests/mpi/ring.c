/* A message goes round and round, with a pause on every lap. Its tag counts the hops. */
#include "expect.h"

#include <unistd.h>

int main(void) {
    MPI_Init(NULL, NULL);
    int size;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (int hop = 0; hop < 10 * size; hop++) {
        if (hop % size == 0)
            usleep(30000);
        if (rank == hop % size)
            MPI_Send(NULL, 0, MPI_INT, (rank + 1) % size, hop, MPI_COMM_WORLD);
        else if (rank == (hop + 1) % size)
            MPI_Recv(NULL, 0, MPI_INT, hop % size, hop, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    return MPI_Finalize();
}
