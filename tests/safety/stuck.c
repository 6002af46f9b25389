/* safety_stuck cycle|straggler|absent: a job that hangs. Each rank leaves its process id in a file first. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void announce(int rank) {
    char name[32];
    snprintf(name, sizeof name, "../pid.%d", rank);
    FILE *file = fopen(name, "w");
    if (file) {
        fprintf(file, "%ld\n", (long)getpid());
        fclose(file);
    }
}

int main(int argc, char **argv) {
    int rank, size, values[3] = {0};
    if (strcmp(argv[1], "absent") == 0) {
        const char *told = getenv(getenv("PMI_RANK") ? "PMI_RANK" : "OMPI_COMM_WORLD_RANK");
        rank = told ? (int)strtol(told, NULL, 10) : 0;
        announce(rank);
        if (rank == 1)
            sleep(60);
    }
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Comm reversed;
    MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &reversed);
    MPI_Comm_set_name(reversed, "reversed");
    MPI_Request requests[2];
    MPI_Irecv(&values[0], 1, MPI_INT, (rank + 1) % size, 1, MPI_COMM_WORLD, &requests[0]);
    MPI_Send(&values[1], 1, MPI_INT, (rank + size - 1) % size, 1, MPI_COMM_WORLD);
    announce(rank);
    if (strcmp(argv[1], "cycle") == 0) {
        MPI_Irecv(&values[2], 1, MPI_INT, size - 1 - (rank + 1) % size, 9, reversed, &requests[1]);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    }
    MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
    if (rank == 1)
        sleep(60);
    MPI_Allreduce(MPI_IN_PLACE, values, 3, MPI_INT, MPI_SUM, reversed);
    MPI_Finalize();
    return 0;
}
