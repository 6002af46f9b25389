/* idle_ranks HOW, on two ranks:
 *
 *   poll     rank 1 sleeps between tests while rank 0 dawdles for 0.3 s
 *   stuck    after some barriers rank 0 stays away from the next, and two seconds later both are killed
 *   behind   they are killed as rank 1 waits for rank 0, as it has done many times before
 *   crowd    two threads of each rank compute on one core
 *   leak     each leaks one of two sends whose handles it has copied */
#include <mpi.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

enum { MILLISECOND_NS = 1000000, ROUNDS = 5, ROUND_MS = 200 };

static void sleep_for(long milliseconds) {
    nanosleep(&(struct timespec){milliseconds / 1000, milliseconds % 1000 * MILLISECOND_NS}, NULL);
}

static void poll_for_rank_0(int rank) {
    int value = 0;
    MPI_Request request;
    if (rank == 0) {
        sleep_for(300);
        MPI_Send(&value, 1, MPI_INT, 1, 0, MPI_COMM_WORLD);
        return;
    }
    MPI_Irecv(&value, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, &request);
    int polls = 0;
    for (int is_done = 0; !is_done; polls++) {
        sleep_for(2);
        MPI_Test(&request, &is_done, MPI_STATUS_IGNORE);
    }
    printf("%d\n", polls - 1);
}

static void die_in_barrier(int rank, long after_ms) {
    for (int round = 0; round < ROUNDS; round++) {
        sleep_for(rank ? 0 : ROUND_MS);
        MPI_Barrier(MPI_COMM_WORLD);
    }
    timer_t timer;
    timer_create(CLOCK_MONOTONIC, &(struct sigevent){.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGKILL},
                 &timer);
    timer_settime(timer, 0,
                  &(struct itimerspec){.it_value = {after_ms / 1000, after_ms % 1000 * MILLISECOND_NS}},
                  NULL);
    sleep_for(rank ? 0 : 10 * after_ms);
    MPI_Barrier(MPI_COMM_WORLD);
}

static void *compute(void *unused) {
    struct timespec start, now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
    do
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    while ((now.tv_sec - start.tv_sec) * 1000 + (now.tv_nsec - start.tv_nsec) / MILLISECOND_NS < ROUND_MS);
    return unused;
}

static void crowd_one_core(void) {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET((size_t)sched_getcpu(), &one);
    sched_setaffinity(0, sizeof one, &one);
    pthread_t other;
    pthread_create(&other, NULL, compute, NULL);
    compute(NULL);
    pthread_join(other, NULL);
}

static void leak_one(void) {
    static MPI_Request posted, copies[2];
    for (int tag = 0; tag < 2; tag++) {
        MPI_Isend(NULL, 0, MPI_INT, MPI_PROC_NULL, tag, MPI_COMM_WORLD, &posted);
        copies[tag] = posted;
    }
    MPI_Wait(&copies[1], MPI_STATUS_IGNORE);
}

int main(int argc, char **argv) {
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (strcmp(argv[1], "poll") == 0)
        poll_for_rank_0(rank);
    else if (strcmp(argv[1], "crowd") == 0)
        crowd_one_core();
    else if (strcmp(argv[1], "leak") == 0)
        leak_one();
    else
        die_in_barrier(rank, strcmp(argv[1], "stuck") == 0 ? 2000 : ROUND_MS / 2);
    return MPI_Finalize();
}
