/* safety_tally FILE THREADS CALLS [MICROSECONDS]: each thread makes CALLS calls, and counts in FILE those
 * that have returned. The process is killed that many microseconds after they begin. */
#include "tally.h"

#include <fcntl.h>
#include <mpi.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

static tally *counts;
static long calls_wanted;

static void make_call(long number, int thread, MPI_Datatype *type) {
    int value = (int)(number % TAG_LIMIT), length = value % LONGEST_VECTOR, flag;
    MPI_Request requests[LONGEST_VECTOR];
    MPI_Message message;
    switch (number % STEP_COUNT) {
    case STEP_PROBE:
        MPI_Iprobe(thread ? MPI_ANY_SOURCE : 0, value, MPI_COMM_WORLD, &flag, MPI_STATUS_IGNORE);
        break;
    case STEP_TYPE:
        MPI_Type_contiguous(value, MPI_INT, type);
        break;
    case STEP_FREE:
        MPI_Type_free(type);
        break;
    case STEP_VECTOR:
        for (int i = 0; i < length; i++)
            requests[i] = MPI_REQUEST_NULL;
        MPI_Waitall(length, requests, MPI_STATUSES_IGNORE);
        break;
    default:
        MPI_Improbe(0, value, MPI_COMM_WORLD, &flag, &message, MPI_STATUS_IGNORE);
    }
}

static void *make_calls(void *argument) {
    int thread = (int)(intptr_t)argument;
    MPI_Datatype type;
    MPI_Pcontrol(100 + thread);
    for (long number = 0; number < calls_wanted; number++) {
        make_call(number, thread, &type);
        counts->returned[thread] = number + 1;
    }
    return NULL;
}

static void be_killed_in(long microseconds) {
    timer_t timer;
    struct itimerspec when = {.it_value = {microseconds / 1000000, microseconds % 1000000 * 1000 + 1}};
    if (timer_create(CLOCK_MONOTONIC,
                     &(struct sigevent){.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGKILL}, &timer) != 0 ||
        timer_settime(timer, 0, &when, NULL) != 0)
        exit(2);
}

int main(int argc, char **argv) {
    int threads = (int)strtol(argv[2], NULL, 10), provided;
    calls_wanted = strtol(argv[3], NULL, 10);
    int fd = open(argv[1], O_RDWR | O_CREAT | O_TRUNC, 0600);
    if (fd < 0 || ftruncate(fd, sizeof *counts) != 0 ||
        (counts = mmap(NULL, sizeof *counts, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0)) == MAP_FAILED)
        return 2;
    MPI_Init_thread(NULL, NULL, threads > 1 ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &provided);
    if (argc > 4)
        be_killed_in(strtol(argv[4], NULL, 10));
    pthread_t others[MOST_THREADS] = {0};
    for (int i = 1; i < threads; i++)
        pthread_create(&others[i], NULL, make_calls, (void *)(intptr_t)i);
    make_calls(NULL);
    for (int i = 1; i < threads; i++)
        pthread_join(others[i], NULL);
    MPI_Finalize();
    MPI_Finalized(&provided);
    puts("done");
    return 0;
}
