/* counted_calls ROUNDS PATTERN...: one rank makes each pattern's calls inside measured_rounds(), which
 * cost.sh has Valgrind count. No call waits or polls, so MPI does the same work in every run. */

#include <mpi.h>
#include <stdlib.h>
#include <string.h>

#define WORLD MPI_COMM_WORLD

enum { WAITING_TAG = 1 };

static int out, in;
static MPI_Request requests[2];
static MPI_Status statuses[2];

static void iprobe(void) {
    MPI_Iprobe(0, WAITING_TAG, WORLD, &in, statuses);
}

static void exchange(void) {
    MPI_Irecv(&in, 1, MPI_INT, 0, 0, WORLD, &requests[0]);
    MPI_Isend(&out, 1, MPI_INT, 0, 0, WORLD, &requests[1]);
    MPI_Waitall(2, requests, statuses);
}

static void send_and_receive(void) {
    MPI_Send(&out, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD);
    MPI_Recv(&in, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD, statuses);
}

static void allreduce(void) {
    MPI_Allreduce(&out, &in, 1, MPI_INT, MPI_SUM, WORLD);
}

/* It has no quick wrapper. */
static void general(void) {
    MPI_Topo_test(WORLD, &in);
}

static void in_place(void) {
    MPI_Iallreduce(MPI_IN_PLACE, &in, 1, MPI_INT, MPI_SUM, WORLD, requests);
    MPI_Wait(requests, statuses);
}

static void datatype(void) {
    MPI_Datatype block;
    MPI_Type_vector(2, 1, 2, MPI_INT, &block);
    MPI_Type_commit(&block);
    MPI_Type_free(&block);
}

/* Not static, so that it keeps its name. */
void measured_rounds(void (*round)(void), long rounds);
__attribute__((noinline)) void measured_rounds(void (*round)(void), long rounds) {
    while (rounds-- > 0)
        round();
}

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        void (*round)(void);
    } patterns[] = {{"iprobe", iprobe},       {"exchange", exchange}, {"send", send_and_receive},
                    {"allreduce", allreduce}, {"general", general},   {"in_place", in_place},
                    {"datatype", datatype}};
    MPI_Request waiting;
    MPI_Init(&argc, &argv);
    MPI_Isend(&out, 1, MPI_INT, 0, WAITING_TAG, WORLD, &waiting);
    for (int word = 2; word < argc; word++) {
        for (size_t i = 0; i < sizeof patterns / sizeof *patterns; i++) {
            if (strcmp(argv[word], patterns[i].name) != 0)
                continue;
            patterns[i].round(); /* binds the symbols */
            measured_rounds(patterns[i].round, strtol(argv[1], NULL, 10));
        }
    }
    MPI_Recv(&in, 1, MPI_INT, 0, WAITING_TAG, WORLD, statuses);
    MPI_Wait(&waiting, statuses);
    return MPI_Finalize();
}
