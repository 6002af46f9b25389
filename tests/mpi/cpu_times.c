/* mpi_cpu_times [busy]: prints the CPU time that its thread has used just after each of many calls, which are
 * 300 us of work apart. With an argument a second thread works too. */
#include <mpi.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <time.h>

enum { CALLS = 300, WORK_NS = 300000 };

static atomic_bool is_over;

static long long used_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

static void *spin(void *unused) {
    while (!is_over)
        ;
    return unused;
}

/* Asking for the time would bring the kernel's sum up to date, so it counts instead. */
static void work(long turns) {
    for (volatile long turn = 0; turn < turns; turn++)
        ;
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    pthread_t thread;
    if (argc > 1)
        pthread_create(&thread, NULL, spin, NULL);
    long long start = used_ns();
    work(1000000);
    long turns = (long)(1000000LL * WORK_NS / (used_ns() - start + 1));
    static long long after[CALLS];
    for (int i = 0; i < CALLS; i++) {
        work(turns);
        MPI_Wtick();
        after[i] = used_ns();
    }
    for (int i = 0; i < CALLS; i++)
        printf("%lld\n", after[i]);
    is_over = 1;
    if (argc > 1)
        pthread_join(thread, NULL);
    return MPI_Finalize();
}
