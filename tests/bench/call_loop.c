/* call_loop PATTERN CALLS: makes about CALLS cheap MPI calls in each thread, ten frames below main, and
 * prints a line of JSON with their exact number, when they began and how long they took. Without arguments it
 * lists the patterns. */

#include "../support/monotonic.h"
#include "deep_call.h"

#include <mpi.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WINDOW_WORDS = 512, MOST_ROWS = 4 };

typedef struct {
    deep_function *run;
    MPI_Comm comm;
    MPI_Win window;
    int rank;
    long rounds;
} loop;

static NOT_INLINED void probe_loop(void *argument) {
    const loop *plan = argument;
    for (long i = 0; i < plan->rounds; i++) {
        int found;
        MPI_Status status;
        MPI_Iprobe(MPI_ANY_SOURCE, 0, plan->comm, &found, &status);
    }
}

static NOT_INLINED void exchange_loop(void *argument) {
    const loop *plan = argument;
    for (long i = 0; i < plan->rounds; i++) {
        long received;
        MPI_Request requests[2];
        MPI_Status statuses[2];
        MPI_Irecv(&received, 1, MPI_LONG, plan->rank, 0, plan->comm, &requests[0]);
        MPI_Isend(&i, 1, MPI_LONG, plan->rank, 0, plan->comm, &requests[1]);
        MPI_Waitall(2, requests, statuses);
    }
}

static NOT_INLINED void allreduce_loop(void *argument) {
    const loop *plan = argument;
    for (long i = 0; i < plan->rounds; i++) {
        long sum;
        MPI_Allreduce(&i, &sum, 1, MPI_LONG, MPI_SUM, plan->comm);
    }
}

static NOT_INLINED void allreduce_in_place_loop(void *argument) {
    const loop *plan = argument;
    for (long i = 0; i < plan->rounds; i++) {
        long sum = i;
        MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_LONG, MPI_SUM, plan->comm);
    }
}

static NOT_INLINED void iallreduce_loop(void *argument) {
    const loop *plan = argument;
    for (long i = 0; i < plan->rounds; i++) {
        long sum;
        MPI_Request request;
        MPI_Iallreduce(&i, &sum, 1, MPI_LONG, MPI_SUM, plan->comm, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
}

static NOT_INLINED void iallreduce_in_place_loop(void *argument) {
    const loop *plan = argument;
    for (long i = 0; i < plan->rounds; i++) {
        long sum = i;
        MPI_Request request;
        MPI_Iallreduce(MPI_IN_PLACE, &sum, 1, MPI_LONG, MPI_SUM, plan->comm, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
}

static NOT_INLINED void pingpong_loop(void *argument) {
    const loop *plan = argument;
    long ball = 0;
    for (long turn = 0; turn < 2 * plan->rounds; turn++) {
        if (turn % 2 == plan->rank)
            MPI_Send(&ball, 1, MPI_LONG, 1 - plan->rank, 0, plan->comm);
        else
            MPI_Recv(&ball, 1, MPI_LONG, 1 - plan->rank, 0, plan->comm, MPI_STATUS_IGNORE);
    }
}

static MPI_Aint displacement(long round) {
    return (MPI_Aint)(round % WINDOW_WORDS) * (MPI_Aint)sizeof(long);
}

/* NWChem writes and reads remote memory with accumulates of bytes, and asks for the extent before each. */
static NOT_INLINED void accumulate_loop(void *argument) {
    const loop *plan = argument;
    for (long i = 0; i < plan->rounds; i++) {
        MPI_Aint lower, extent;
        MPI_Type_get_true_extent(MPI_BYTE, &lower, &extent);
        MPI_Accumulate(&i, sizeof i, MPI_BYTE, plan->rank, displacement(i), sizeof i, MPI_BYTE, MPI_REPLACE,
                       plan->window);
        MPI_Win_flush_local(plan->rank, plan->window);
    }
}

static NOT_INLINED void get_accumulate_loop(void *argument) {
    const loop *plan = argument;
    for (long i = 0; i < plan->rounds; i++) {
        long word;
        MPI_Aint lower, extent;
        MPI_Type_get_true_extent(MPI_BYTE, &lower, &extent);
        MPI_Get_accumulate(NULL, 0, MPI_BYTE, &word, sizeof word, MPI_BYTE, plan->rank, displacement(i),
                           sizeof word, MPI_BYTE, MPI_NO_OP, plan->window);
        MPI_Win_flush_local(plan->rank, plan->window);
    }
}

static NOT_INLINED void put_get_loop(void *argument) {
    const loop *plan = argument;
    for (long i = 0; i < plan->rounds; i++) {
        long word;
        MPI_Put(&i, sizeof i, MPI_BYTE, plan->rank, displacement(i), sizeof i, MPI_BYTE, plan->window);
        MPI_Win_flush(plan->rank, plan->window);
        MPI_Get(&word, sizeof word, MPI_BYTE, plan->rank, displacement(i), sizeof word, MPI_BYTE,
                plan->window);
        MPI_Win_flush_local(plan->rank, plan->window);
    }
}

/* These two are more than half of NWChem's calls. */
static NOT_INLINED void flush_all_loop(void *argument) {
    const loop *plan = argument;
    for (long i = 0; i < plan->rounds; i++) {
        MPI_Win_flush_local_all(plan->window);
        MPI_Win_flush_all(plan->window);
    }
}

/* ScaLAPACK makes a datatype for each block of a matrix that it sends, and frees it at once. */
static NOT_INLINED void datatype_loop(void *argument) {
    const loop *plan = argument;
    for (long i = 0; i < plan->rounds; i++) {
        MPI_Datatype block;
        MPI_Type_vector(2, 1 + (int)(i % MOST_ROWS), MOST_ROWS, MPI_DOUBLE, &block);
        MPI_Type_commit(&block);
        MPI_Type_free(&block);
    }
}

/* The same, with the calls that ScaLAPACK makes to broadcast a block of integers. */
static NOT_INLINED void datatype_bcast_loop(void *argument) {
    const loop *plan = argument;
    int matrix[2 * MOST_ROWS] = {0};
    for (long i = 0; i < plan->rounds; i++) {
        MPI_Datatype element, block;
        MPI_Type_match_size(MPI_TYPECLASS_INTEGER, sizeof *matrix, &element);
        MPI_Type_vector(2, 1 + (int)(i % MOST_ROWS), MOST_ROWS, element, &block);
        MPI_Type_commit(&block);
        MPI_Bcast(matrix, 1, block, 0, plan->comm);
        MPI_Type_free(&block);
    }
}

typedef struct {
    const char *name;
    deep_function *run;
    int calls_per_round;
    enum { PLAIN, WITH_WINDOW, TWO_THREADS, MANY_PATHS } setting;
} pattern;

static const pattern patterns[] = {
    {"iprobe", probe_loop, 1, PLAIN},
    {"exchange", exchange_loop, 3, PLAIN},
    {"allreduce", allreduce_loop, 1, PLAIN},
    {"allreduce_in_place", allreduce_in_place_loop, 1, PLAIN},
    {"iallreduce", iallreduce_loop, 2, PLAIN},
    {"iallreduce_in_place", iallreduce_in_place_loop, 2, PLAIN},
    {"accumulate", accumulate_loop, 3, WITH_WINDOW},
    {"get_accumulate", get_accumulate_loop, 3, WITH_WINDOW},
    {"put_get", put_get_loop, 4, WITH_WINDOW},
    {"flush_all", flush_all_loop, 2, WITH_WINDOW},
    {"datatype", datatype_loop, 3, PLAIN},
    {"datatype_bcast", datatype_bcast_loop, 5, PLAIN},
    {"paths", probe_loop, 1, MANY_PATHS},
    {"pingpong", pingpong_loop, 2, PLAIN},
    {"threads", probe_loop, 1, TWO_THREADS},
};
enum { PATTERN_COUNT = sizeof patterns / sizeof *patterns };

static const pattern *find_pattern(const char *name) {
    for (size_t i = 0; i < PATTERN_COUNT; i++)
        if (strcmp(patterns[i].name, name) == 0)
            return &patterns[i];
    return NULL;
}

static int usage(void) {
    fputs("usage: call_loop PATTERN CALLS\npatterns (pingpong needs two ranks):", stderr);
    for (size_t i = 0; i < PATTERN_COUNT; i++)
        fprintf(stderr, " %s", patterns[i].name);
    fputc('\n', stderr);
    return 2;
}

static MPI_Win open_window(MPI_Comm comm) {
    long *words;
    MPI_Win window;
    MPI_Win_allocate(WINDOW_WORDS * sizeof *words, 1, MPI_INFO_NULL, comm, &words, &window);
    memset(words, 0, WINDOW_WORDS * sizeof *words);
    MPI_Win_lock_all(MPI_MODE_NOCHECK, window);
    return window;
}

static void *second_thread(void *argument) {
    loop *plan = argument;
    deep_call(plan->run, plan, 0);
    return NULL;
}

int main(int argc, char **argv) {
    const pattern *chosen = argc == 3 ? find_pattern(argv[1]) : NULL;
    if (!chosen)
        return usage();
    long rounds = strtol(argv[2], NULL, 10) / chosen->calls_per_round;
    bool threaded = chosen->setting == TWO_THREADS, many_paths = chosen->setting == MANY_PATHS;
    long descents = many_paths ? rounds : 1;
    loop plan = {.run = chosen->run, .comm = MPI_COMM_WORLD, .rounds = many_paths ? 1 : rounds};
    int level = threaded ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, provided;
    MPI_Init_thread(&argc, &argv, level, &provided);
    if (provided < level)
        MPI_Abort(MPI_COMM_WORLD, 1);
    MPI_Comm_rank(MPI_COMM_WORLD, &plan.rank);
    plan.window = chosen->setting == WITH_WINDOW ? open_window(plan.comm) : MPI_WIN_NULL;
    MPI_Barrier(MPI_COMM_WORLD);

    long long start_ns = monotonic_ns();
    pthread_t helper = {0};
    if (threaded && pthread_create(&helper, NULL, second_thread, &plan) != 0)
        MPI_Abort(MPI_COMM_WORLD, 1);
    for (long i = 0; i < descents; i++)
        deep_call(plan.run, &plan, (unsigned long)i);
    if (threaded)
        pthread_join(helper, NULL);
    long long loop_ns = monotonic_ns() - start_ns;

    if (plan.window != MPI_WIN_NULL) {
        MPI_Win_unlock_all(plan.window);
        MPI_Win_free(&plan.window);
    }
    MPI_Finalize();
    printf("{\"start_us\":%lld,\"loop_ns\":%lld,\"calls\":%ld}\n", start_ns / 1000, loop_ns,
           rounds * chosen->calls_per_round);
    return 0;
}
