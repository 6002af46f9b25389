/* One rank, whose threads all call MPI at once. threads.sh knows the numbers.
 * A receive's tag says which thread posted it and in which round; the next thread completes it. */
#include "expect.h"

#include <pthread.h>

enum { THREADS = 4, ROUNDS = 150, WAVES = 2 };

static pthread_barrier_t together;
static MPI_Request handed[THREADS];
static int received[THREADS][ROUNDS];
static MPI_Comm comms[THREADS];

static void one_round(int own, int round, int tag) {
    int payload[ROUNDS] = {0}, next = (own + 1) % THREADS;
    MPI_Datatype type;
    MPI_Request sent, unsent;
    MPI_Type_contiguous(round + 1, MPI_INT, &type);
    MPI_Type_commit(&type);
    MPI_Irecv(received[own], ROUNDS, MPI_INT, MPI_ANY_SOURCE, tag, comms[own], &handed[own]);
    MPI_Isend(payload, 1, type, 0, tag, comms[own], &sent);
    MPI_Isend(payload, 1, type, MPI_PROC_NULL, tag, comms[own], &unsent);
    MPI_Wait(&unsent, MPI_STATUS_IGNORE);
    MPI_Wait(&sent, MPI_STATUS_IGNORE);
    MPI_Type_free(&type);
    pthread_barrier_wait(&together);
    MPI_Request taken = handed[next];
    pthread_barrier_wait(&together);
    MPI_Wait(&taken, MPI_STATUS_IGNORE);
    pthread_barrier_wait(&together);
}

static void *work(void *argument) {
    int own = (int)(intptr_t)argument;
    for (int round = 0; round < ROUNDS; round++)
        one_round(own, round, 1000 * own + round);
    return NULL;
}

int main(void) {
    int provided;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &provided);
    require(provided == MPI_THREAD_MULTIPLE);
    for (int i = 0; i < THREADS; i++)
        MPI_Comm_dup(MPI_COMM_WORLD, &comms[i]);
    pthread_barrier_init(&together, NULL, THREADS);
    for (int wave = 0; wave < WAVES; wave++) {
        pthread_t threads[THREADS];
        for (intptr_t i = 0; i < THREADS; i++)
            require(pthread_create(&threads[i], NULL, work, (void *)i) == 0);
        for (int i = 0; i < THREADS; i++)
            pthread_join(threads[i], NULL);
    }
    return MPI_Finalize();
}
