/* call_loop PATTERN CALLS: makes about CALLS cheap MPI calls in each thread, and prints a line of JSON with
 * their exact number, when they began and how long they took. */

#include "../support/monotonic.h"

#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_THREADS = 2 };

typedef struct {
    MPI_Comm comm;
    int rank;
    long rounds;
} loop;

static void *probe_loop(void *argument) {
    const loop *plan = argument;
    for (long i = 0; i < plan->rounds; i++) {
        int found;
        MPI_Status status;
        MPI_Iprobe(MPI_ANY_SOURCE, 0, plan->comm, &found, &status);
    }
    return NULL;
}

static void *exchange_loop(void *argument) {
    const loop *plan = argument;
    for (long i = 0; i < plan->rounds; i++) {
        long received;
        MPI_Request requests[2];
        MPI_Status statuses[2];
        MPI_Irecv(&received, 1, MPI_LONG, plan->rank, 0, plan->comm, &requests[0]);
        MPI_Isend(&i, 1, MPI_LONG, plan->rank, 0, plan->comm, &requests[1]);
        MPI_Waitall(2, requests, statuses);
    }
    return NULL;
}

static void *allreduce_loop(void *argument) {
    const loop *plan = argument;
    for (long i = 0; i < plan->rounds; i++) {
        long sum;
        MPI_Allreduce(&i, &sum, 1, MPI_LONG, MPI_SUM, plan->comm);
    }
    return NULL;
}

static void *iallreduce_loop(void *argument) {
    const loop *plan = argument;
    for (long i = 0; i < plan->rounds; i++) {
        long sum;
        MPI_Request request;
        MPI_Iallreduce(&i, &sum, 1, MPI_LONG, MPI_SUM, plan->comm, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    return NULL;
}

static void *pingpong_loop(void *argument) {
    const loop *plan = argument;
    long ball = 0;
    for (long turn = 0; turn < 2 * plan->rounds; turn++) {
        if (turn % 2 == plan->rank)
            MPI_Send(&ball, 1, MPI_LONG, 1 - plan->rank, 0, plan->comm);
        else
            MPI_Recv(&ball, 1, MPI_LONG, 1 - plan->rank, 0, plan->comm, MPI_STATUS_IGNORE);
    }
    return NULL;
}

typedef struct {
    const char *name;
    void *(*run)(void *);
    int calls_per_round;
    int threads;
} pattern;

static const pattern patterns[] = {
    {"iprobe", probe_loop, 1, 1},        {"exchange", exchange_loop, 3, 1},
    {"allreduce", allreduce_loop, 1, 1}, {"iallreduce", iallreduce_loop, 2, 1},
    {"pingpong", pingpong_loop, 2, 1},   {"threads", probe_loop, 1, MOST_THREADS},
};

static const pattern *find_pattern(const char *name) {
    for (size_t i = 0; i < sizeof patterns / sizeof *patterns; i++)
        if (strcmp(patterns[i].name, name) == 0)
            return &patterns[i];
    return NULL;
}

int main(int argc, char **argv) {
    const pattern *chosen = argc == 3 ? find_pattern(argv[1]) : NULL;
    if (!chosen) {
        fputs("usage: call_loop iprobe|exchange|allreduce|iallreduce|pingpong|threads CALLS\n", stderr);
        return 2;
    }
    loop plan = {.comm = MPI_COMM_WORLD, .rounds = strtol(argv[2], NULL, 10) / chosen->calls_per_round};
    int level = chosen->threads > 1 ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, provided;
    MPI_Init_thread(&argc, &argv, level, &provided);
    if (provided < level)
        MPI_Abort(MPI_COMM_WORLD, 1);
    MPI_Comm_rank(MPI_COMM_WORLD, &plan.rank);
    MPI_Barrier(MPI_COMM_WORLD);

    long long start_ns = monotonic_ns();
    pthread_t helpers[MOST_THREADS] = {0};
    for (int i = 1; i < chosen->threads; i++)
        if (pthread_create(&helpers[i], NULL, chosen->run, &plan) != 0)
            MPI_Abort(MPI_COMM_WORLD, 1);
    chosen->run(&plan);
    for (int i = 1; i < chosen->threads; i++)
        pthread_join(helpers[i], NULL);
    long long loop_ns = monotonic_ns() - start_ns;

    MPI_Finalize();
    printf("{\"start_us\":%lld,\"loop_ns\":%lld,\"calls\":%ld}\n", start_ns / 1000, loop_ns,
           plan.rounds * chosen->calls_per_round);
    return 0;
}
