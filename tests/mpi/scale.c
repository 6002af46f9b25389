/* One rank. Very many live requests and datatypes; scale.sh knows the numbers. */
#include "expect.h"

enum { REQUESTS = 100000, TYPES = 70000 };

static MPI_Request requests[REQUESTS];
static MPI_Datatype types[TYPES];

/* All have one handle. The odd ones are completed where they were made, last first; the rest elsewhere. */
static void many_requests(void) {
    for (int i = 0; i < REQUESTS; i++)
        MPI_Isend(NULL, 0, MPI_INT, MPI_PROC_NULL, i, MPI_COMM_WORLD, &requests[i]);
    for (int i = REQUESTS - 1; i >= REQUESTS - 1000; i -= 2)
        MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
    static MPI_Request moved[REQUESTS];
    for (int i = 0; i < REQUESTS; i++)
        moved[i] = requests[i];
    MPI_Waitall(REQUESTS, moved, MPI_STATUSES_IGNORE);
}

static void many_types(void) {
    for (int i = 0; i < TYPES; i++)
        MPI_Type_contiguous(i + 1, MPI_BYTE, &types[i]);
    for (int i = 0; i < TYPES; i++)
        MPI_Type_free(&types[TYPES - 1 - i]);
}

int main(void) {
    MPI_Init(NULL, NULL);
    many_requests();
    many_types();
    return MPI_Finalize();
}
