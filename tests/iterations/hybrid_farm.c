/* Rank 0 serves rank 1 for STEPS steps. Rank 1 touches 64 MiB, and has a second busy thread if it is given an
 * argument. Both have a thread that sleeps. */
#include <mpi.h>
#include <pthread.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { STEPS = 30, BYTES = 64 << 20, PAGE = 4096 };

#define KEPT __attribute__((noinline))

static volatile int calls;

static void compute(long us) {
    struct timespec start, now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
    do
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    while ((now.tv_sec - start.tv_sec) * 1000000 + (now.tv_nsec - start.tv_nsec) / 1000 < us);
}

static void *help(void *unused) {
    compute(100000);
    return unused;
}

static void *idle(void *unused) {
    pause();
    return unused;
}

KEPT static void report(int step) {
    MPI_Send(&step, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
    calls++;
}

/* Two calls on one line, as a compiler leaves them when it copies one into both branches. */
#define COPIED(condition, call) ((condition) ? (calls++, (call), calls--) : ((call), calls++))

KEPT static void worker(void) {
    for (int step = 0; step < STEPS; step++) {
        compute(3000);
        (void)COPIED(step % 7 == 3, report(step));
    }
    calls++;
}

KEPT static void master(void) {
    for (int step = 0, got; step < STEPS; step++)
        MPI_Recv(&got, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    calls++;
}

int main(int argc, char **argv) {
    int rank, level;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    pthread_t sleeper, helper;
    pthread_create(&sleeper, NULL, idle, NULL);
    volatile char *memory = rank ? malloc(BYTES) : NULL;
    for (size_t at = 0; memory && at < BYTES; at += PAGE)
        memory[at] = 1;
    free((void *)memory);
    int has_helper = rank && argc > 1 && pthread_create(&helper, NULL, help, NULL) == 0;
    if (rank)
        worker();
    else
        master();
    if (has_helper)
        pthread_join(helper, NULL);
    MPI_Finalize();
    return 0;
}
